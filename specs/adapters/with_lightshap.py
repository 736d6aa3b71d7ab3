"""maskshap verify interventional_shap --python with_lightshap:permutation"""

from unittest import SkipTest

from lightshap import explain_any


def exact(model, data, background, method):
    if data.shape[1] < 2:
        raise SkipTest("lightshap takes two features or more.")
    options = {"bg_X": background, "method": method, "how": "exact", "verbose": False}
    return explain_any(model.predict, data, **options).shap_values


def permutation(model, data, background):
    return exact(model, data, background, "permutation")


def kernel(model, data, background):
    return exact(model, data, background, "kernel")
