"""What finding copies adds to importing 11,218 ROIs, the size of the DDSM study.

    python -m benchmarks.copies [FOLDER ...]

The ROI folders are grown to size with flips and turns, so most images have a copy. Times are processor
time, on one thread. Needs about a minute.
"""

import sys
import time
from unittest.mock import patch

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from benchmarks.images import SIZE, grown
from benchmarks.timing import empty_cache
from mammobench.core import api
from mammobench.core.data.rois import copies
from mammobench.core.data.rois.sets import import_rois


def main(folders):
    with empty_cache() as cache, threadpool_limits(1):
        data = grown([api.load(folder) for folder in folders], SIZE, cache / "grown.npy")
        rows = ["file,label,patient"]
        (folder := cache / "rois").mkdir()
        for case, image in enumerate(data.features.stored()):
            Image.fromarray((image // 257).astype(np.uint8)).save(folder / f"{case}.png")
            rows.append(f"{case}.png,{('benign', 'malignant')[data.truth[case]]},{data.groups[case]}")
        (folder / "labels.csv").write_text("\n".join(rows))

        def imported(name):
            start = time.process_time()
            import_rois(folder, name).dataset()
            return time.process_time() - start

        without, with_ = [], []
        for turn in range(2):
            with patch.object(copies, "find_copies", lambda images: np.arange(SIZE)):
                without.append(imported(f"without{turn}"))
            with_.append(imported(f"with{turn}"))
        found = SIZE - len(np.unique(api.load("with0").copies))
    added = min(with_) / min(without) - 1
    print(
        f"Importing {SIZE:,} ROIs: {min(without):.2f} s, and {min(with_):.2f} s with finding {found:,} "
        f"copies: {added:.0%} more (target: at most 50%, {'met' if added <= 0.5 else 'MISSED'})"
    )


if __name__ == "__main__":
    main(sys.argv[1:] or ["phantoms"])
