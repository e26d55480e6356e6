"""The two parts of the model behind `greenroom infer`.

A multilayer perceptron maps a player's summary to the logarithms of its shares. Prototypes of the summaries
show whether a player is like any that the network has seen.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2, vq

Numbers = NDArray[Any]

# This is added to a share before its logarithm is taken, since a weight may be 0.
SHARE_OFFSET = 0.002
# The quantiles at which the 95% interval ends.
LOW_LEVEL = 0.025
HIGH_LEVEL = 0.975
# Very large and very small shares are rare, so plain quantiles would make most of their misses there.
# Each end therefore counts the extreme shares on its side as several.
LARGE_SHARE = 0.25
LARGE_SHARE_COUNTS_AS = 60
SMALL_SHARE = 0.01
SMALL_SHARE_COUNTS_AS = 4
# An error in a logarithm counts by its square up to this size, and beyond that in proportion (Huber's loss).
HUBER_WIDTH = 0.5
COMMON_ERROR_COST = 0.05

HIDDEN_SIZES = [96, 64]
EPOCHS = 50
BATCH_SIZE = 256
LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.4
# This is added to each input's standard deviation, so that scaling does not magnify a rare input.
SPREAD_OFFSET = 0.05

# A summary starts with a block for each situation: its trust, its share of the time, and its measures.
SITUATION_COUNT = 19
BLOCK_SIZE = 26
# The trust is `seconds / (seconds + HALF_TRUST_SECONDS)`.
HALF_TRUST_SECONDS = 10
# A situation is compared with its prototypes only if it lasted this long.
MIN_SECONDS = 30
CLUSTERS = 32
MIN_PLAYERS_PER_CLUSTER = 10
# This share of the fit's own players count as unfamiliar.
UNFAMILIAR_SHARE = 0.01


def slope_of_loss(outputs: Numbers, targets: Numbers) -> Numbers:
    """The outputs are the centres, and then the low and high quantiles, which have the pinball loss."""
    centres, lows, highs = np.hsplit(outputs, 3)
    # A weight that cannot be seen scales all the other shares alike. Only the centres' ratios are used,
    # so the error that they have in common counts for little.
    errors = centres - targets
    common_error = np.median(errors, axis=1, keepdims=True)
    own_slopes = np.clip(errors - common_error, -HUBER_WIDTH, HUBER_WIDTH)
    own_slopes -= own_slopes.mean(axis=1, keepdims=True)
    low_counts = np.where(targets < np.log(SMALL_SHARE + SHARE_OFFSET), SMALL_SHARE_COUNTS_AS, 1)
    high_counts = np.where(targets > np.log(LARGE_SHARE + SHARE_OFFSET), LARGE_SHARE_COUNTS_AS, 1)
    slopes = [
        own_slopes + COMMON_ERROR_COST * common_error,
        ((lows > targets) - LOW_LEVEL) * low_counts / low_counts.mean(),
        ((highs > targets) - HIGH_LEVEL) * high_counts / high_counts.mean(),
    ]
    return np.hstack(slopes).astype(np.float32) / len(targets)


def gradients(
    layers: list[Numbers], biases: list[Numbers], inputs: Numbers, targets: Numbers
) -> list[Numbers]:
    """Backpropagation. Returns the gradient for each of `layers`, and then for each of `biases`."""
    values = [inputs]
    for layer, bias in zip(layers[:-1], biases):
        values.append(np.maximum(values[-1] @ layer + bias, 0))
    slope = slope_of_loss(values[-1] @ layers[-1] + biases[-1], targets)
    by_layer: list[Numbers] = []
    by_bias: list[Numbers] = []
    for layer, value in zip(layers[::-1], values[::-1]):
        by_layer.insert(0, value.T @ slope)
        by_bias.insert(0, slope.sum(axis=0))
        slope = (slope @ layer.T) * (value > 0)
    return by_layer + by_bias


def train(summaries: Numbers, shares: Numbers) -> list[Numbers]:
    """Fits by Adam with weight decay. Each layer has a row for each of its outputs, with the bias last."""
    rng = np.random.default_rng(1)
    centre = summaries.mean(axis=0)
    spread = summaries.std(axis=0) + SPREAD_OFFSET
    inputs = ((summaries - centre) / spread).astype(np.float32)
    targets = np.log(shares + SHARE_OFFSET).astype(np.float32)

    sizes = [inputs.shape[1], *HIDDEN_SIZES, 3 * targets.shape[1]]
    layers = [rng.normal(0, fan**-0.5, (fan, out)).astype(np.float32) for fan, out in zip(sizes, sizes[1:])]
    biases: list[Numbers] = [np.zeros(size, np.float32) for size in HIDDEN_SIZES]
    biases.append(np.quantile(targets, [0.5, LOW_LEVEL, HIGH_LEVEL], axis=0).ravel().astype(np.float32))
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in layers + biases]
    for epoch in range(EPOCHS):
        # The rate starts low, and then falls evenly to nothing.
        rate = LEARNING_RATE * min(1, epoch + 0.1) * (1 - epoch / EPOCHS)
        for batch in np.array_split(rng.permutation(len(inputs)), len(inputs) // BATCH_SIZE):
            slopes = gradients(layers, biases, inputs[batch], targets[batch])
            for part, gradient, (mean, square) in zip(layers + biases, slopes, moments):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                decay = WEIGHT_DECAY if part.ndim > 1 else 0
                part -= rate * (mean / (np.sqrt(square) + 1e-8) + decay * part)

    # The scaling of the inputs becomes part of the first layer.
    layers[0] = layers[0] / spread[:, None]
    biases[0] = biases[0] - centre @ layers[0]
    return [np.vstack([layer, bias]).T for layer, bias in zip(layers, biases)]


def prototypes(summaries: Numbers) -> dict[str, Any]:
    """Clusters what players do in each situation. `infer/novelty.rs` measures novelty in the same way."""
    blocks = summaries[:, : SITUATION_COUNT * BLOCK_SIZE].astype(np.float64)
    total = np.zeros(len(summaries))
    total_seconds = np.zeros(len(summaries))
    situations: list[dict[str, Any]] = []
    for block in np.hsplit(blocks, SITUATION_COUNT):
        seconds = np.round(HALF_TRUST_SECONDS * block[:, 0] / (1 - block[:, 0]))
        has_lasted = seconds >= MIN_SECONDS
        measures = block[has_lasted, 2:]
        if len(measures) < CLUSTERS * MIN_PLAYERS_PER_CLUSTER:
            situations.append({"centres": [], "usual_distance": 1})
            continue
        centres = kmeans2(measures, CLUSTERS, iter=20, minit="++", rng=1)[0].round(2)
        distances = vq(measures, centres)[1] ** 2
        usual = round(float(np.median(distances)), 5)
        situations.append({"centres": centres.tolist(), "usual_distance": usual})
        total[has_lasted] += seconds[has_lasted] * distances / usual
        total_seconds[has_lasted] += seconds[has_lasted]
    max_novelty = np.quantile(total / np.maximum(total_seconds, 1), 1 - UNFAMILIAR_SHARE)
    return {"situations": situations, "min_seconds": MIN_SECONDS, "max_novelty": round(float(max_novelty), 2)}
