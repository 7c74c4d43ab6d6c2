"""Rings, and the backbones that an operator names."""

import json
import pickle

import numpy as np
import pytest
import torch
import transformers as hf

from mammobench.core.errors import InputError
from mammobench.core.methods.backbones import joined, named_backbones
from mammobench.core.methods.deep.frozen import Rings
from mammobench.core.methods.deep.pictures import standardise
from mammobench.core.methods.spec import Setup

TINY = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 8}
MODELS = {  # each with its features: two layers, of three rings and any class token
    "vit": (lambda: hf.ViTForImageClassification(hf.ViTConfig(**TINY, image_size=64, patch_size=32)), 64),
    "registers": (
        lambda: hf.Dinov2WithRegistersModel(hf.Dinov2WithRegistersConfig(**TINY, patch_size=32)),
        64,
    ),
    "resnet": (
        lambda: hf.ResNetModel(hf.ResNetConfig(embedding_size=4, hidden_sizes=[4, 8], depths=[1, 1])),
        36,
    ),
    "clip": (
        lambda: hf.CLIPModel(hf.CLIPConfig(text_config=TINY, vision_config=TINY | {"image_size": 64})),
        64,
    ),
}


@pytest.fixture
def folder(tmp_path):
    MODELS["vit"][0]().save_pretrained(tmp_path / "vit.v2")
    return tmp_path / "vit.v2"


def test_rings_are_the_class_token_and_three_means_from_four_normed_layers():
    model = hf.Dinov2Model(hf.Dinov2Config(**TINY | {"num_hidden_layers": 12})).eval()
    rois = torch.rand(2, 126, 126)
    states = model(standardise(rois).repeat(1, 3, 1, 1), output_hidden_states=True).hidden_states
    radius = np.hypot(*np.indices((9, 9)) - 4).ravel() / 4.5
    zones = radius < 0.45, (radius >= 0.45) & (radius < 0.85), radius >= 0.85
    expected = []
    for tokens in (model.layernorm(states[layer]) for layer in (6, 8, 10, 12)):
        expected += [tokens[:, 0], *(tokens[:, 1:][:, zone].mean(1) for zone in zones)]
    torch.testing.assert_close(Rings(model, 126)(rois), torch.cat(expected, 1))


@pytest.mark.parametrize("kind", MODELS)
def test_a_folder_of_any_kind_gives_features(kind, tmp_path, spots):
    make, features = MODELS[kind]
    make().save_pretrained(tmp_path / kind)
    (name,) = pickle.loads(pickle.dumps(named_backbones(tmp_path / kind)))
    table = name.entry.make(name.entry.defaults, Setup()).fit_transform(spots(2)[0])
    assert (name, name.facts.features, table.shape) == (f"frozen-{kind}", features, (2, features))
    assert np.abs(table[0] - table[1]).max() > 0


def test_a_backbone_is_keyed_by_its_weights_and_not_its_place(folder, spots):
    (first,) = named_backbones(folder)
    (moved,) = named_backbones(folder := folder.rename(folder.parent / "moved"))
    MODELS["vit"][0]().save_pretrained(folder)
    (retrained,) = named_backbones(folder)
    assert first.entry.version == moved.entry.version != retrained.entry.version
    with pytest.raises(InputError, match="changed after they were named"):
        moved.entry.make(moved.entry.defaults, Setup()).fit(spots(2)[0])
    assert joined(["pca", "frozen-vit-v2"], [first])[1] is first
    assert (joined(None, [first]), joined(None, [])) == (["frozen-vit-v2"], None)


def changed(folder, **changes):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))
    return folder


def test_a_models_own_code_is_not_run(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    with pytest.raises(InputError, match="own code is never run"):
        named_backbones(changed(folder, model_type="own", auto_map=classes))
    assert not (folder / "ran").exists()


def test_what_cannot_serve_is_refused_with_its_cause(folder, tmp_path):
    with pytest.raises(InputError, match="lacks weights"):
        named_backbones(changed(folder, num_hidden_layers=3))
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"needs a config\.json and a model\.safetensors"):
        named_backbones(folder)
    with pytest.raises(InputError, match="not a folder, and could not be had"):
        named_backbones("nobody/nothing")
    hf.BertModel(hf.BertConfig(**TINY, vocab_size=8)).save_pretrained(tmp_path / "words")
    with pytest.raises(InputError, match="must be an image model"):
        named_backbones(tmp_path / "words")
