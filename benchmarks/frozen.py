"""The processor time of `dinov2`'s features, against those of release 0.1.0: the last layer at 224 pixels.

Run from the checkout's root: python -m benchmarks.frozen. It downloads the weights if they are not there.
"""

import time

import numpy as np
import torch

from benchmarks.timing import report
from mammobench.core.methods.deep.device import precision_of
from mammobench.core.methods.deep.pictures import resize, standardise
from mammobench.core.methods.deep.pretrained import DinoV2
from mammobench.core.methods.deep.training import evaluate
from mammobench.core.methods.entries.networks import DINOV2
from mammobench.core.methods.spec import Setup

ROIS, ROUNDS = 32, 3


def main():
    torch.set_num_threads(1)
    rois = np.random.default_rng(0).random((ROIS, 128, 128), dtype=np.float32)
    rings, network = DINOV2.make(DINOV2.defaults, Setup()).fit(rois), DinoV2(224).eval()

    def last_layer(images):
        return evaluate(
            lambda batch: network(resize(standardise(batch), network.side)),
            torch.from_numpy(images),
            batch_size=8,
            device="cpu",
            precision=precision_of("cpu"),
        )

    def seconds(work):
        start = time.process_time()
        work(rois)
        return time.process_time() - start

    ours, theirs = np.median([[seconds(rings.transform), seconds(last_layer)] for _ in range(ROUNDS)], axis=0)
    report(f"Features of {ROIS} ROIs in {precision_of('cpu')}", ours, theirs, "release 0.1.0's", 3)


if __name__ == "__main__":
    main()
