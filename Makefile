PYTHON ?= python3
BIN := .venv/bin
# Made last, so an install that was interrupted is done again.
INSTALLED := .venv/installed

.PHONY: run test lint wheel

run: $(INSTALLED)
	$(BIN)/streamlit run app.py

# The tests start many processes, and without bytecode each would compile the project again.
test: $(INSTALLED)
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/lint && ln -sfn ../.. build/lint/mammobench
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: $(INSTALLED)
	rm -rf build dist
	$(BIN)/python -m build --wheel

$(INSTALLED): requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@
