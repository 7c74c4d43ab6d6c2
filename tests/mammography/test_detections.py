import pytest

from mammobench.core.errors import InputError
from mammobench.core.mammography.digitisers import DBA
from mammobench.core.mammography.evaluation import read_case_list, read_detections
from mammobench.core.mammography.ingest.stored import Collection
from mammobench.core.mammography.readers.ddsm import index_ddsm
from tests.mammography.examples import write_case, write_ddsm

FILM = "B_0001_1.LEFT_CC"


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    root = write_ddsm(tmp_path_factory.mktemp("ddsm"))
    write_case(root / "more", 3, digitiser=DBA)
    cases = index_ddsm(root).cases
    return Collection(folder=root, name="ddsm", kind="ddsm", cases=cases, pieces={}, problems=[], notes=[])


def written(tmp_path, text, encoding="utf-8"):
    (tmp_path / "mine.csv").write_text(text, encoding=encoding, newline="")
    return tmp_path / "mine.csv"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"film,x,y,score\n{FILM},70.5,130,0.25", "utf-8"),
        (f"Run 3\r\n\r\nFilm;X;Y;Score\r\n{FILM};70,5;130;0,25\r\n;;;\r\n", "utf-8-sig"),
        (f"score\ty\tx\timage\n25%\t130\t70.5\tC:\\out\\{FILM.lower()}.png\n", "utf-16"),
        (f',"film", x, y, confidence\n0,"{FILM}.LJPEG", 7.05e1, 130.0, .25\n', "cp1252"),
    ],
)
def test_detections_are_read_as_people_save_them(collection, tmp_path, text, encoding):
    assert read_detections(written(tmp_path, text, encoding), collection) == {FILM: [(70.5, 130, 0.25)]}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("B_0001_1.LEFT_C,1,1,1", f"Did you mean '{FILM}'"),
        (f"{FILM},200,1,1", "180 wide and 240 high"),
        (f"{FILM},1,1", "The score is ''"),
        (f"{FILM},1,1,nan", "The score is 'nan'"),
        (f"{FILM},1,1,0,5", "more cells than the header"),
        (f'{FILM},"1,024",1,1', "two ways"),
        (f"{FILM},1 mm,1,1", "The x is '1 mm'"),
    ],
)
def test_a_row_that_cannot_be_placed_is_refused_by_its_line(collection, tmp_path, row, cause):
    with pytest.raises(InputError, match=f"mine.csv, line 3: .*{cause}"):
        read_detections(written(tmp_path, f"film,x,y,score\n{FILM},1,1,1\n{row}"), collection)


def test_a_case_list_takes_cases_folders_and_films(collection, tmp_path):
    text = "case\nB-0001-1.ics  # again below\ncancers/case0001/\nB_0002_1.RIGHT_CC\n"
    films = read_case_list(written(tmp_path, text), collection)
    assert [film.name for film in films] == [FILM, "B_0001_1.RIGHT_CC", "B_0002_1.RIGHT_CC"]


@pytest.mark.parametrize(
    ("text", "cause"), [("case0003", "several cases"), ("B_9", "no case or"), ("", "names no")]
)
def test_an_unclear_case_list_is_refused(collection, tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_case_list(written(tmp_path, text), collection)


def test_a_detector_may_find_nothing(collection):
    assert read_detections(b"film,x,y,score\n", collection) == {}
