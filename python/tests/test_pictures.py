"""Lenses against OpenCV, radiance against Hapke's formulas, labels against pycocotools, and films against ffprobe."""

import json
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from conftest import command
from PIL import Image
from pycocotools import mask as masks
from pycocotools.coco import COCO

import perilune

pytestmark = pytest.mark.filterwarnings("ignore::perilune.PeriluneWarning", "ignore::DeprecationWarning")


def at(x, y, z, pitch_deg=0, yaw_deg=0):
    return f"""double3 xformOp:translate = ({x}, {y}, {z})
        double3 xformOp:rotateXYZ = ({pitch_deg}, {yaw_deg}, 0)
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ"]"""


def stage(body, pose, lens="", epoch="2027-01-18"):
    """A morning on the smooth Moon, with a camera that sees as far across as it is away."""
    Path("site.usda").write_text(f"""#usda 1.0\n(metersPerUnit = 1\nupAxis = "Y")\ndef Xform "Site" {{
        double perilune:site:latitude = 0\ndouble perilune:site:longitude = 0\ntoken perilune:terrain:base = "sphere"
        string perilune:clock:epoch = "{epoch}"\n{body}
        def Camera "Eye" {{\nfloat focalLength = 20\nfloat horizontalAperture = 20\n{lens}\n{pose}\n}}\n}}""")
    return "site.usda"


def painted(picture, legend, name):
    (colour,) = (colour for colour, own in legend.items() if own == name)
    return (picture == list(bytes.fromhex(colour[1:]))).all(-1)


def isaac(model, **terms):
    values = {"fx": 110, "fy": 100, "cx": 134, "cy": 93} | terms
    lines = [f"float omni:lensdistortion:{model}:{name} = {value}" for name, value in values.items()]
    return "\n".join(
        [
            f'token omni:lensdistortion:model = "{model}"',
            f"int2 omni:lensdistortion:{model}:imageSize = (256, 192)",
            *lines,
        ]
    )


@pytest.mark.parametrize(
    ("lens", "matrix", "spread"),
    [
        (isaac("opencvPinhole", k1=-0.2, k2=0.04, p1=0.01, p2=-0.004, k4=0.02, s1=0.003), [110, 100, 134, 93], 0.8),
        (isaac("opencvFisheye", k1=-0.04, k2=0.003), [110, 100, 134, 93], 1.6),
        # The window onto the film moves right and up, so the axis moves left and down.
        ("float horizontalApertureOffset = 2\nfloat verticalApertureOffset = 1", [256, 256, 102.4, 108.8], 0.3),
    ],
)
def test_a_lens_puts_things_where_opencv_does(lens, matrix, spread):
    aims = np.array([[1, 0.6, 1], [-1, 0.1, 1], [0.05, -0.6, 1], [-0.7, -0.5, 1]]) * [spread, spread, 1]
    centres = 10 * aims / np.linalg.norm(aims, axis=1)[:, None]
    balls = [
        f'def Sphere "B{n}" {{\ndouble radius = 0.35\n{at(x, 50 - y, -z)}\n}}' for n, (x, y, z) in enumerate(centres)
    ]
    layers = perilune.Simulation(stage("\n".join(balls), at(0, 50, 0), lens)).render_layers(
        ["prim", "depth", "colour", "normal"], size=(256, 192)
    )
    told = layers["colour"].caption["intrinsics"]
    assert [told[f"{name}_px"] for name in ("fx", "fy", "cx", "cy")] == pytest.approx(matrix)
    camera = np.array([[matrix[0], 0, matrix[2]], [0, matrix[1], matrix[3]], [0, 0, 1.0]])
    terms, is_fisheye = np.array(told.get("distortion", {}).get("coefficients", [0.0] * 4)), "Fisheye" in lens
    project = cv2.fisheye.projectPoints if is_fisheye else cv2.projectPoints
    for number, (pixel,) in enumerate(project(centres[:, None], np.zeros(3), np.zeros(3), camera, terms)[0]):
        seen = painted(layers["prim"], layers["prim"].caption["prims"], f"/Site/B{number}")
        assert np.argwhere(seen).mean(0)[::-1] + 0.5 == pytest.approx(pixel, abs=0.35)
        middle, toward = (int(pixel[1]), int(pixel[0])), centres[number] / 10
        assert layers["depth"][middle] == pytest.approx(9.65 * (1 if is_fisheye else toward[2]), rel=0.01)
        assert layers["normal"][middle] @ (toward * [-1, 1, 1]) > 0.93
        assert layers["colour"][seen].mean() > 5 or number == 2


def hapke(i, e, azimuth, w, b, c, surge, width):
    """Reflectance for one geometry, by Hapke (2012), equations 8.56 and 12.45 to 12.55, and Sato and others (2014)."""
    slope, cos, sin = np.tan(np.radians(23.657)), np.cos, np.sin
    chi, g = (1 + np.pi * slope**2) ** -0.5, np.arccos(cos(i) * cos(e) + sin(i) * sin(e) * cos(azimuth))
    e1 = lambda x: np.exp(-2 / np.pi / slope / np.tan(x))  # noqa: E731
    e2 = lambda x: np.exp(-1 / np.pi / slope**2 / np.tan(x) ** 2)  # noqa: E731
    eta = lambda x: chi * (cos(x) + sin(x) * slope * e2(x) / (2 - e1(x)))  # noqa: E731
    f, half = np.exp(-2 * np.tan(azimuth / 2)), sin(azimuth / 2) ** 2
    if i <= e:
        under = 2 - e1(e) - azimuth / np.pi * e1(i)
        mu0 = chi * (cos(i) + sin(i) * slope * (cos(azimuth) * e2(e) + half * e2(i)) / under)
        mu = chi * (cos(e) + sin(e) * slope * (e2(e) - half * e2(i)) / under)
        shadowing = mu / eta(e) * cos(i) / eta(i) * chi / (1 - f + f * chi * cos(i) / eta(i))
    else:
        under = 2 - e1(i) - azimuth / np.pi * e1(e)
        mu0 = chi * (cos(i) + sin(i) * slope * (e2(i) - half * e2(e)) / under)
        mu = chi * (cos(e) + sin(e) * slope * (cos(azimuth) * e2(i) + half * e2(e)) / under)
        shadowing = mu / eta(e) * cos(i) / eta(i) * chi / (1 - f + f * chi * cos(e) / eta(e))
    r0 = (1 - np.sqrt(1 - w)) / (1 + np.sqrt(1 - w))
    h = lambda x: 1 / (1 - w * x * (r0 + (1 - 2 * r0 * x) / 2 * np.log((1 + x) / x)))  # noqa: E731
    p = sum((1 + s * c) / 2 * (1 - b * b) / (1 - 2 * s * b * cos(g) + b * b) ** 1.5 for s in (1, -1))
    return (
        w
        / (4 * np.pi)
        * mu0
        / (mu0 + mu)
        * (p * (1 + surge / (1 + np.tan(g / 2) / width)) + h(mu0) * h(mu) - 1)
        * shadowing
    )


@pytest.mark.parametrize(
    ("soil", "terms"),
    [("highlands", [0.430, 0.229, 0.416, 1.645, 0.071]), ("mare", [0.208, 0.259, 0.112, 2.059, 0.061])],
)
@pytest.mark.parametrize("yaw_deg", [90, 0, -90])
def test_radiance_is_hapkes(soil, terms, yaw_deg):
    simulation = perilune.Simulation(stage(f'token perilune:terrain:photometry = "{soil}"', at(0, 2, 0, -35, yaw_deg)))
    radiance, sky = simulation.render(layer="radiance", size=(32, 32), samples=1), simulation.sky("/Site/Eye")
    irradiance = 1610 * (149_597_870_700 / sky["sun_distance_m"]) ** 2
    pitch, errors = np.radians(-35), []
    for row, column in np.ndindex(32, 32):
        right, up = (column + 0.5) / 32 - 0.5, 0.5 - (row + 0.5) / 32
        ahead, rise = np.cos(pitch) - up * np.sin(pitch), np.sin(pitch) + up * np.cos(pitch)
        back_azimuth = np.arctan2(right, ahead) - np.radians(yaw_deg) + np.pi
        azimuth = np.arccos(np.cos(back_azimuth - np.radians(sky["sun_az_deg"])))
        right_value = irradiance * hapke(
            np.radians(90 - sky["sun_el_deg"]), np.arctan2(np.hypot(right, ahead), -rise), azimuth, *terms
        )
        errors.append(abs(radiance[row, column] / right_value - 1))
    assert max(errors) < 2e-3


def test_a_detector_counts_repeatably_and_saturates():
    def counts(**attributes):
        lens = "\n".join(f"double perilune:detector:{name} = {value}" for name, value in attributes.items())
        return perilune.Simulation(stage("", at(0, 2, 0, -60), lens)).render_layers(["raw", "radiance"], size=(48, 48))

    usual = counts()
    # 120.2 electrons for each unit of radiance, and 4,095 counts for 20,000 of them.
    assert usual["raw"].mean() == pytest.approx(usual["radiance"].mean() * 120.2 * 4095 / 20_000, rel=0.005)
    assert np.array_equal(counts()["raw"], usual["raw"])
    assert counts(fNumber=16, exposureTime=0.004, gain=3)["raw"].mean() == pytest.approx(
        1.5 * usual["raw"].mean(), rel=0.01
    )
    assert counts(exposureTime=1)["raw"].min() > 4080


CRATES = f"""int perilune:terrain:detailSeed = 7
    def Xform "Crate" {{\ntoken[] semantics:labels:class = ["cargo \\"A\\""]\n{at(-1, 1, 0)}
        def Cube "Low" {{\ndouble size = 1\n}}\ndef Cube "High" {{\ndouble size = 0.5\n{at(0, 0.75, 0)}\n}}\n}}
    def Cube "Old" {{\ndouble size = 1\nstring semantic:Semantics:params:semanticType = "class"
        string semantic:Semantics:params:semanticData = "cargo \\"A\\""\n{at(1, 1, 0)}\n}}"""


def test_masks_and_boxes_are_what_pycocotools_finds_in_the_instance_layer():
    scene = stage(CRATES, at(0, 4, 5, -30))
    command(
        "render",
        scene,
        "--size",
        "160x120",
        "--layer",
        "instance,class,prim",
        "--coco",
        "labels.json",
        "--out",
        "a.png",
    )
    coco, pictures = (
        COCO("labels.json"),
        {name: np.asarray(Image.open(f"a.{name}.png")) for name in ("instance", "class", "prim")},
    )
    captions = {name: json.loads(Path(f"a.{name}.png.json").read_text()) for name in pictures}
    names = {colour: instance["name"] for colour, instance in captions["instance"]["instances"].items()}
    found = {}
    for own in coco.anns.values():
        found.setdefault(coco.cats[own["category_id"]]["name"], []).append(own["name"])
        assert np.array_equal(coco.annToMask(own), painted(pictures["instance"], names, own["name"]))
        assert (list(masks.toBbox(coco.annToRLE(own))), masks.area(coco.annToRLE(own))) == (own["bbox"], own["area"])
    assert found['cargo "A"'] == ["/Site/Crate", "/Site/Old"] and len(found["rock"]) > 3 and len(found["crater"]) > 3
    cubes = sum(
        painted(pictures["prim"], captions["prim"]["prims"], f"/Site/{name}")
        for name in ("Crate/Low", "Crate/High", "Old")
    )
    assert np.array_equal(painted(pictures["class"], captions["class"]["classes"], 'cargo "A"'), cubes)

    nearer = perilune.Simulation(stage(CRATES, at(0.3, 3.5, 4, -30))).render(layer="instance", size=(160, 120))
    assert len({own["name"] for own in nearer.caption["instances"].values()} & set(found["rock"])) > 2, (
        "a rock keeps its name"
    )


def test_a_data_set_is_the_same_in_shards():
    scene = stage(CRATES, at(0, 2, 0))
    settings = {
        "seed": 5,
        "size": (48, 32),
        "samples": 1,
        "target": "/Site/Crate",
        "epochs": ("2027-01-01", "2027-03-01"),
    }
    whole = perilune.dataset(scene, "whole", 3, **settings)
    perilune.dataset(scene, "parts", 3, shard="2/2", **settings)
    with pytest.raises(perilune.Error, match="1/2"):
        perilune.dataset(scene, "parts", 3, merge=True, **settings)
    perilune.dataset(scene, "parts", 3, shard="1/2", **settings)
    with pytest.raises(perilune.Error, match="other settings"):
        perilune.dataset(scene, "parts", 4, merge=True, **settings)
    assert perilune.dataset(scene, "parts", 3, merge=True, **settings).read_bytes() == whole.read_bytes()
    coco = COCO(whole)
    assert sum(own["name"] == "/Site/Crate" for own in coco.anns.values()) == 3
    pictures = [
        [Path(folder, own["file_name"]).read_bytes() for own in coco.imgs.values()] for folder in ("whole", "parts")
    ]
    assert pictures[0] == pictures[1] and len(set(pictures[0])) == 3
    assert all(np.asarray(Image.open(Path("whole", own["file_name"]))).mean() > 5 for own in coco.imgs.values())


@pytest.mark.parametrize(
    ("name", "size"), [("-y $(a) b%d.mp4", [66, 38]), ("film.webm", [66, 38]), ("film.gif", [65, 37])]
)
def test_a_film_has_every_frame_whatever_its_name(name, size):
    scene = stage("", at(0, 2, 0, -20))
    (film,) = perilune.render(scene, name, size=(65, 37), samples=1, duration="1s", fps=5, utc=True, caption=True)
    probe = subprocess.check_output(
        [*"ffprobe -v error -count_frames -show_streams -of json -i".split(), f"file:{film}"]
    )
    (video,) = json.loads(probe)["streams"]
    assert [video["width"], video["height"], int(video["nb_read_frames"])] == [*size, 6]
    assert len(json.loads(Path(f"{name}.json").read_text())) == 6
