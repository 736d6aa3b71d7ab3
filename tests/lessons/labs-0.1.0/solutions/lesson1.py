from math import factorial


def shapley_values(worth):
    n = len(worth).bit_length() - 1

    def weight(S):
        size = S.bit_count()
        return factorial(size) * factorial(n - size - 1) / factorial(n)

    return [
        sum(weight(S) * (worth[S | 1 << i] - worth[S]) for S in range(2**n) if not S >> i & 1)
        for i in range(n)
    ]
