import numpy as np

import maskshap


def interventional_shap(model, data, background):
    def explain(x):
        def v(S):
            known = [j in S for j in range(len(x))]
            return model.predict(np.where(known, x, background)).mean()

        return maskshap.shapley_values(v, len(x))

    return [explain(x) for x in data]
