"""maskshap verify tree_path_shap --python with_lightgbm:contributions"""

import lightgbm
import numpy as np


def contributions(model, data):
    booster = lightgbm.Booster(model_str=model.to_lightgbm(data.shape[1]))
    predictions = booster.predict(data, raw_score=True)
    # Class by class, a row has a value for each feature and then the base value.
    values = booster.predict(data, pred_contrib=True).reshape(*predictions.shape, -1)[..., :-1]
    return {"values": np.moveaxis(values, -1, 1), "predictions": predictions}
