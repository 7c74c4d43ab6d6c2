"""Text in charts, as a browser lays it out on a small projector."""

import pytest

from tests.pages.browser import settle

# Upright text that leaves its chart, overprints other text, or is too small.
TEXT_FAULTS = """() => [...document.querySelectorAll('.js-plotly-plot')].flatMap(chart => {
  const frame = chart.getBoundingClientRect()
  const texts = [...chart.querySelectorAll('text')]
    .filter(each => each.textContent.trim() && !/rotate\\(-?[1-8]\\d/.test(each.getAttribute('transform')))
    .flatMap(each => each.querySelector('.line') ? [...each.querySelectorAll('.line')] : [each])
    .map(each => ({words: each.textContent, box: each.getBoundingClientRect()}))
    .filter(({box}) => box.width)
  const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low])
  return texts.flatMap(({words, box}, place) => [
    ...box.left < frame.left - 1 || box.right > frame.right + 1 ? [`cut: ${words}`] : [],
    ...Math.max(box.width, box.height) < 11 ? [`small: ${words}`] : [],
    ...texts.slice(0, place)
      .filter(({box: b}) => shared(box, b, 'left', 'right') > 1 && shared(box, b, 'top', 'bottom') > 7)
      .map(other => `overprinted: ${other.words} / ${words}`),
  ])
})"""
# The heat map of a saved comparison is nearly as wide as the first screen's, and needs no fit.
VIEWS = (
    "?dataset=Saved:+CBIS-DDSM+masses",
    "inspect?reducers=No+reducer&classifiers=LDA",
    "studies?study=The+DDSM+comparison&practice=With+today's+practice",
)


@pytest.mark.parametrize("view", VIEWS)
def test_no_text_is_cut_or_overprinted(page, server, view):
    page.set_viewport_size({"width": 1024, "height": 768})
    page.goto(f"{server[0]}/{view}")
    settle(page)
    page.locator(".js-plotly-plot .xtick").first.wait_for()
    assert page.evaluate(TEXT_FAULTS) == []
