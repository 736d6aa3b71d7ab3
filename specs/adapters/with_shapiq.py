"""maskshap verify tree_path_shap --python with_shapiq:tree_path"""

import shapiq


def tree_path(model, data):
    forest, features = model.to_sklearn(data.shape[1]), range(data.shape[1])
    explainer = shapiq.TreeExplainer(forest, max_order=1, index="SV")
    values = [[found[(j,)] for j in features] for found in map(explainer.explain, data)]
    return {"values": values, "predictions": forest.predict(data)}
