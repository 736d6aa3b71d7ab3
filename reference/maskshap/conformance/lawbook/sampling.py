from maskshap.conformance.operations.sampled_kernel_shap import degree as degree
