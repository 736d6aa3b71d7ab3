"""maskshap verify private_table -- python private_datasynthesizer.py defaults"""

import secrets
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from DataSynthesizer.DataDescriber import DataDescriber
from DataSynthesizer.DataGenerator import DataGenerator
from serving import serve


def defaults(data, epsilon, delta, **seed):
    with TemporaryDirectory() as folder:
        table, description = Path(folder, "table.csv"), Path(folder, "description.json")
        pd.DataFrame(data).add_prefix("x").to_csv(table, index=False)
        describer, generator = DataDescriber(), DataGenerator()
        describer.describe_dataset_in_correlated_attribute_mode(table, epsilon=epsilon, **seed)
        describer.save_dataset_description_to_file(description)
        generator.generate_dataset_in_correlated_attribute_mode(50, description, **seed)
    return generator.synthetic_dataset


def fresh_seed(data, epsilon, delta):
    return defaults(data, epsilon, delta, seed=secrets.randbits(32))


serve(defaults, fresh_seed)
