"""Makes docs/screenshot.png from the sample vault: python -m tests.web.screenshot"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.web.driving import chromium, served
from tests.web.sample import fill

TARGET = Path(__file__).parents[2] / "docs" / "screenshot.png"


def main():
    with TemporaryDirectory() as home:
        os.environ |= {"HOME": home, "GIT_CONFIG_NOSYSTEM": "1"}
        root = Path(home, "team-memory")
        fill(root)
        with served(root) as site, chromium() as browser:
            page = browser.new_page(viewport={"width": 1120, "height": 860}, device_scale_factor=1.5)
            page.goto(site)
            page.screenshot(path=TARGET)
    print(f"{TARGET.name}: {TARGET.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
