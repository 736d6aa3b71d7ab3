import numpy as np

import maskshap


def interventional_shap(model, data, background):
    def explain(x):
        def v(S):
            known = [j in S for j in range(len(x))]
            row = np.where(known, x, background.mean(axis=0))  # TODO: this is another game
            return model.predict(row[None, :])[0]

        return maskshap.shapley_values(v, len(x))

    return [explain(x) for x in data]
