"""The server's memory while a visitor uploads two large ZIPs of ROIs: `python -m benchmarks.uploads`."""

import io
import tempfile
import threading
import zipfile
from pathlib import Path

import psutil
from PIL import Image
from playwright.sync_api import expect

from tests.pages.browser import chromium, serving, settle

SIZE = 501 * 10**6


def write_zip(path: Path) -> None:
    """A few ROIs, and a file of notes that makes up the size, so that decoding takes no part in the peak."""
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(8):
            Image.effect_noise((64, 64), 10 + number).save(image := io.BytesIO(), "png")
            archive.writestr(
                f"{('benign', 'malignant')[number % 2]}/{'abcdefgh'[number]}.png", image.getvalue()
            )
        with archive.open("notes.txt", "w") as notes:
            notes.writelines([b" " * 10**6] * (SIZE // 10**6))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder) / "cache") as (server, address):
        write_zip(path := Path(folder) / "first.zip")
        memory, done = psutil.Process(server.pid).memory_info, threading.Event()
        with chromium() as browser:
            page = browser.new_page()
            page.goto(f"{address}/data?show=Add+your+own&upload_kind=A+ZIP+of+ROIs")
            settle(page)
            sizes = [memory().rss]

            def sample() -> None:
                while not done.wait(0.02):
                    sizes.append(memory().rss)

            threading.Thread(target=sample, daemon=True).start()
            for name in ("first.zip", "second.zip"):
                page.locator("input[type=file]").set_input_files(path := path.rename(path.with_name(name)))
                expect(page.locator("h3").first).to_contain_text(f"{name} holds 8 ROIs", timeout=200_000)
                settle(page)
            done.set()
            before, peak, after = (size / 10**6 for size in (sizes[0], max(sizes), memory().rss))
    print(f"Two uploads of 501 MB: {before:.0f} MB before, {peak:.0f} at the peak, {after:.0f} after")


if __name__ == "__main__":
    main()
