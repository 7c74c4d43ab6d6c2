from mammobench.core.errors import unknown_name


def test_unknown_name_suggests_the_nearest_spelling():
    message = str(unknown_name("classifier", "logistc", ["lda", "logistic"]))
    assert message == "There is no classifier 'logistc'. Did you mean 'logistic'? Choose from: lda, logistic."
