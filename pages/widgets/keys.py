"""Every key in the session's state. Those of bound widgets are also the names in the URL."""

from typing import Any

# Keeps a widget's value across pages and in the URL.
KEPT: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}

# The sidebar. For ROIs, the keys of methods and counts take the prefix, since their choices differ.
# The controls in its closed group have the names of their fields in `Settings`.
ROI_PREFIX = "roi_"
SAVED_PREFIX = "saved_"
DATASET = "dataset"
REDUCERS = "reducers"
CLASSIFIERS = "classifiers"
MORE_METHODS = "more_methods"
FEATURES = "features"
SCHEME = "split"
FOLDS = "folds"
TEST_SIZE = "test_size"
RESAMPLES = "resamples"
TUNED_METHOD = "tuned_method"
TUNE = "tune"
THRESHOLD_RULE = "threshold_rule"
THRESHOLD_TARGET = "threshold_target"
THRESHOLD_AT = "threshold_at"
SAVED_PROTOCOL = "saved_protocol"
SAVED_UPLOAD = "saved_upload"

VISITOR = "visitor"
PAGE = "last_page"
ADDRESS = "address"
KEPT_KEYS = "kept_keys"
ON_SHOW = "runs_on_show"
WATCH = "watch"
WATCH_REFIT = "watch_refit"
METRIC = "metric"

# Compare
COMPARE_TAB = "view"
MORE_COLUMNS = "more_columns"
LEADERBOARD = "leaderboard"
CURVES = "curves"
ZOOM = "zoom"
FIRST = "first"
SECOND = "second"
CHOICES_OF = "choices_of"
SUBGROUP_COLUMN = "by"
SUBGROUP_METHOD = "by_method"
CUTS_PREFIX = "cuts_"
SUBGROUPS_SEEN = "report_by"

# The second file, which Compare and Inspect share
SECOND_FILE = "external"

# Sweep, whose methods are its own, since a chart holds few lines
SWEEP_PREFIX = "sweep_"
RANGE_PREFIX = "range_"
AXIS = "vary"
SECOND_AXIS = "against"
MAPPED_METHOD = "mapped"
SWEEP_METRIC = "sweep_metric"
BANDS = "bands"
TRAINING = "training"

# Inspect
INSPECTED = "method"
THRESHOLD = "threshold"
OWN_THRESHOLD = "own_threshold"
MARGIN = "margin"
INSPECT_TAB = "detail"
PREVALENCE = "prevalence"
PREDICTIVE_CURVES = "predictive_curves"
TARGET = "target"
THREE_D = "three_d"
MISTAKES = "mistakes"
MISTAKES_PAGE = "mistakes_page"

# Studies
STUDY = "study"
PRACTICE = "practice"
STUDY_TABLE = "study_table"
STUDY_TAB = "study_view"
STUDY_FIGURE = "figure"
STUDY_BANDS = "study_range"
STUDY_TASK = "study_task"
STUDY_ROIS = "study_rois"

# Lessons
LESSON = "lesson"
CLUSTERS = "clusters"
NOISE = "noise"
VIEWS = "views"
SHUFFLES = "shuffles"
SETTINGS_TRIED = "settings_tried"
LESSON_SCALE = "lesson_scale"
LESSON_PREVALENCE = "lesson_prevalence"

# Data, and uploads. The keys of a preview's choices are the prefix, the file's id and the choice.
OLD_UPLOADS = "upload"
SHARED = "share"
DELETED = "deleted"
REFUSAL = "refusal"
ANSWER = "answer"
RECEIVED_PREFIX = "received_"
RECEIPTS_PREFIX = "receipts_"
CHANGED_TABLE = "changed_table"
NEXT_DATASET = "next_dataset"
DATA_MODE = "show"
DATA_TAB = "data_view"
DRAWN_COLUMNS = "columns"
GALLERY_PAGE = "gallery_page"
UPLOAD_KIND = "upload_kind"
DRAFT = "draft"
DRAFT_PREFIX = "draft_"

# Mammograms. Each search field's key is the prefix and its name.
COLLECTION = "collection"
SEARCH_PREFIX = "find_"
FALSE_PROMPTS = "false_prompts"
COUNTED_KINDS = "counted_kinds"
COUNTED_PATHOLOGIES = "counted_pathologies"
DETECTIONS = "detections"
TEST_CASES = "test_cases"
CASE = "case"
FILM_ZOOM = "film_zoom"
FILM_WINDOW = "window"
FILM_MARKS = "marks"
FILM_TAB = "film_view"
