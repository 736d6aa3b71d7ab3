"""maskshap verify tree_path_shap --python with_xgboost:contributions --float32"""

import numpy as np
import xgboost as xgb


def contributions(model, data):
    booster = xgb.Booster(model_file=model.to_xgboost(data.shape[1]))
    rows = xgb.DMatrix(data, feature_types=booster.feature_types, enable_categorical=True)
    values = booster.predict(rows, pred_contribs=True)[..., :-1]  # the last is the base value
    return {"values": np.moveaxis(values, -1, 1), "predictions": booster.predict(rows)}


def interactions(model, data):
    booster = xgb.Booster(model_file=model.to_xgboost(data.shape[1]))
    rows = xgb.DMatrix(data, feature_types=booster.feature_types, enable_categorical=True)
    values = booster.predict(rows, pred_interactions=True)[..., :-1, :-1]
    return values if values.ndim == 3 else np.moveaxis(values, 1, -1)  # classes go last
