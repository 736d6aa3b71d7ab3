def shapley_values(worth):
    """worth[S] is what the coalition S earns. Player i is in S if bit i of S is set."""
    n = len(worth).bit_length() - 1
    values = []
    for i in range(n):
        without_i = [S for S in range(2**n) if not S >> i & 1]
        gains = [worth[S | 1 << i] - worth[S] for S in without_i]
        values.append(sum(gains) / len(gains))  # TODO: weigh each gain as Eq. 1 does
    return values
