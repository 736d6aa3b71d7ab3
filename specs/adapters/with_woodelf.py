"""maskshap verify tree_path_shap --python with_woodelf:explain --float32"""

import pandas as pd
from woodelf import WoodelfExplainer


def explain(model, data, background=None):
    forest = model.to_sklearn(data.shape[1])
    explainer = WoodelfExplainer(forest, None if background is None else pd.DataFrame(background))
    values = explainer.shap_values(pd.DataFrame(data), verbose=False)
    return {"values": values, "predictions": forest.predict(data)}
