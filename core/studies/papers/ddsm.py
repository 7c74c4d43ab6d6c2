"""The DDSM comparison: eleven methods on mammogram ROIs, for abnormality and for malignancy."""

from itertools import product

from mammobench.core.studies.ranking import FoldTable, Lineup, RoiStudy

# Published: the paper's ROIs by class.
NORMAL, BENIGN, MALIGNANT = 9215, 888, 1115

LINEUP = Lineup(
    methods=(
        *product(("pca", "nmf", "stda"), ("lda", "random-forest", "knn")),
        ("none", "cnn"),
        ("none", "ssae"),
    ),
    later=(("texture", "logistic"), ("dinov2", "logistic"), ("none", "resnet18-finetuned")),
    counts={"pca": None, "nmf": 30, "stda": 10},
    params={"pca.variance": 0.9, "knn.neighbours": 5},
)
TABLES = (
    FoldTable(
        "Table 2",
        "abnormality",
        NORMAL / (NORMAL + BENIGN + MALIGNANT),
        "ddsm-lowres",
        LINEUP,
        (
            (88.7, 88.9, 87.6, 87.8, 88.4, 88.3),
            (82.3, 82.3, 82.4, 82.5, 82.4, 82.3),
            (86.3, 87.3, 87.2, 86.4, 86.3, 86.7),
            (89.4, 88.7, 88.4, 89.2, 85.2, 88.7),
            (83.0, 82.9, 82.5, 82.8, 88.0, 82.8),
            (86.3, 86.8, 86.7, 86.5, 85.4, 86.3),
            (81.1, 83.3, 81.2, 81.4, 81.7, 81.8),
            (87.0, 87.7, 86.8, 86.2, 86.5, 86.8),
            (85.3, 83.6, 83.1, 84.3, 84.6, 84.0),
            (93.8, 92.7, 93.2, 92.4, 92.8, 93.0),
            (92.7, 91.5, 91.3, 91.2, 90.8, 91.5),
        ),
    ),
    FoldTable(
        "Table 3",
        "malignancy",
        MALIGNANT / (BENIGN + MALIGNANT),
        "cbis-masses",
        LINEUP,
        (
            (56.6, 56.1, 58.6, 50.5, 52.8, 54.9),
            (55.6, 52.1, 55.9, 56.3, 55.6, 55.1),
            (53.1, 48.9, 54.1, 53.8, 50.3, 52.0),
            (56.6, 56.6, 55.4, 57.3, 56.8, 56.5),
            (56.4, 55.9, 55.6, 56.3, 52.0, 55.2),
            (54.1, 52.9, 56.6, 51.0, 50.3, 53.0),
            (59.1, 56.4, 53.9, 56.3, 56.3, 56.4),
            (58.1, 53.1, 57.9, 55.8, 54.3, 55.8),
            (53.4, 50.4, 53.6, 52.5, 48.8, 51.7),
            (63.4, 62.8, 62.6, 61.5, 62.4, 62.5),
            (56.2, 57.5, 58.9, 56.9, 55.8, 57.1),
        ),
    ),
)


STUDY = RoiStudy(
    name="ddsm-comparison",
    label="The DDSM comparison",
    source="A comparison of eleven methods on 11,218 ROIs from the Digital Database for Screening "
    "Mammography. The text that we have gives no title or authors.",
    tables=TABLES,
    protocol={
        "published": "The paper's eleven methods on five folds: PCA (90% of the variance), NMF (30 parts) or "
        "STDA (10 vectors a side) with LDA, a forest or 5-NN, and a CNN and an SSAE on the pixels. It does "
        "not say that its folds keep patients apart, so on your own ROIs these folds do not.",
        "today": "Every patient stays on one side of each fold, so a method cannot score by recognising a "
        "breast that it has seen. Three methods join the paper's eleven: texture features and frozen DINOv2, "
        "each with logistic regression, and a fine-tuned ResNet-18.",
    },
    errata=(
        "Its ROIs were cropped by hand and are not public, so no rerun can be on the same images.",
        "It gives no baseline. By its own class counts, always answering “normal” scores 82.1% in Table 2, "
        "and “malignant” 55.7% in Table 3, where six of the eleven methods fall below that.",
        "In Table 2, the folds of NMF + LDA average 88.2%, not the printed 88.7%; those of NMF + forest "
        "83.8%, not 82.8%; and those of STDA + kNN 84.2%, not 84.0%. The printed averages are used here.",
        "The text gives neither the SSAE's sparsity target nor the CNN's widths, so those are ours. Our SSAE "
        "trains with Adam, not SGD, and our CNN has dropout only in its dense layers.",
        "It sizes its forest by “the square root of the number of samples”, which is about 95 trees in Table "
        "2 and 40 in Table 3. Ours has 100 in both.",
        "Its equation 6 subtracts the overall mean where the within-class scatter needs each class's own.",
    ),
)
