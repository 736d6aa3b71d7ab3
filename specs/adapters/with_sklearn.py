"""maskshap verify pca --python with_sklearn:pca"""

from sklearn.decomposition import NMF, PCA, TruncatedSVD
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler


def there_and_back(transformer, data):
    return transformer.inverse_transform(transformer.fit_transform(data))


def svd(data, k):
    return there_and_back(TruncatedSVD(k, random_state=0), data)


def pca(data, k):
    return there_and_back(PCA(k, svd_solver="full"), data)


def pca_defaults(data, k):
    return there_and_back(PCA(k), data)


def nmf(data, k):
    # Without clip, rounding can leave a scaled minimum just below 0, which NMF refuses.
    return there_and_back(make_pipeline(MinMaxScaler(clip=True), NMF(k, random_state=0)), data)
