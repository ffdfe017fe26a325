"""Robots and sensors, and recordings as rosbags reads them."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, command
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

import perilune

SCOUT = ROOT / "tests/scenes/robots/scout.usda"
XACRO = ROOT / "tests/robots/scout/urdf/scout.urdf.xacro"
BENCH = ROOT / "tests/scenes/sensors/bench.usda"
pytestmark = pytest.mark.filterwarnings("ignore::perilune.PeriluneWarning")


def recorded(scene, script, **options):
    """Each topic's messages, decoded with ROS 2 Jazzy's own definitions, which the file's must equal."""
    Path("drive.rhai").write_text(script)
    perilune.run(scene, script="drive.rhai", record="run.mcap", **options)
    jazzy, topics = get_typestore(Stores.ROS2_JAZZY), {}
    with AnyReader([Path("run.mcap")]) as bag:
        for link in bag.connections:
            assert bag.typestore.hash_rihs01(link.msgtype) == jazzy.hash_rihs01(link.msgtype), link.msgtype
        for link, _, data in bag.messages():
            topics.setdefault(link.topic, []).append(jazzy.deserialize_cdr(data, link.msgtype))
    return topics


def xyz(vector):
    return [vector.x, vector.y, vector.z]


def matrix(transform):
    x, y, z, w = [*xyz(transform.rotation), transform.rotation.w]
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    turn = np.eye(3) + 2 * w * cross + 2 * cross @ cross
    return np.block([[turn, np.array([xyz(transform.translation)]).T], [np.array([[0, 0, 0, 1]])]])


def chain(topics, frame, root):
    """A frame's last pose in another above it."""
    latest = {it.child_frame_id: it for name in ("/tf_static", "/tf") for it in topics[name][-1].transforms}
    pose = np.eye(4)
    while frame != root:
        pose, frame = matrix(latest[frame].transform) @ pose, latest[frame].header.frame_id
    return pose


def test_a_recording_follows_the_urdf_and_the_reps():
    topics = recorded(SCOUT, 'wait(2); drive("/Site/Scout", 0.3, 0); wait(4);')
    truth, odom = topics["/Scout/ground_truth"][-1], topics["/Scout/odom"][-1]
    assert (truth.header.frame_id, odom.header.frame_id, odom.child_frame_id) == (
        "map",
        "Scout/odom",
        "Scout/base_link",
    )
    assert xyz(truth.pose.pose.position) == pytest.approx([0, 0.9, 0.3], abs=0.12)
    assert xyz(odom.pose.pose.position) == pytest.approx([1.2, 0, 0], abs=0.15)
    assert xyz(odom.twist.twist.linear) == pytest.approx([0.3, 0, 0], abs=0.02)
    assert chain(topics, "Scout/base_link", "map")[:3, 3] == pytest.approx(xyz(truth.pose.pose.position))
    # These are the URDF's own offsets, and an optical frame looks along its z.
    assert chain(topics, "Scout/left_front_wheel", "Scout/base_link")[:3, 3] == pytest.approx(
        [0.34, 0.28, -0.2], abs=0.01
    )
    optical = [[0, 0, 1, 0.1], [-1, 0, 0, 0], [0, -1, 0, 0.5]]
    np.testing.assert_allclose(chain(topics, "Scout/eye_optical", "Scout/base_link")[:3], optical, atol=0.01)

    joints = topics["/Scout/joint_states"][-1]
    spins = dict(zip(joints.name, joints.velocity, strict=True))
    assert [spins["left_middle_wheel_joint"], spins["right_middle_wheel_joint"]] == pytest.approx([3, -3], abs=0.1)
    imu = topics["/Scout/imu/data"]
    assert len(imu) == 181 and xyz(imu[55].linear_acceleration) == pytest.approx([0, 0, 1.624], abs=0.03)
    assert [it.clock.sec + it.clock.nanosec / 1e9 for it in topics["/clock"]] == pytest.approx(np.arange(361) / 60)

    # The wall's face is 10 m north of the start, and the mast 0.1 m ahead of the body.
    scan, cloud = topics["/Scout/scanner/scan"][5], topics["/Scout/scanner/points"][5]
    assert scan.ranges[90] == pytest.approx(9.9, abs=0.03) and scan.ranges[0] > 20
    points = cloud.data.view(np.float32).reshape(-1, 4)[:, :3]
    assert np.linalg.norm(points, axis=1) == pytest.approx(scan.ranges[np.isfinite(scan.ranges)], abs=1e-4)
    info, depth, colour = (topics[f"/Scout/eye/{name}"][1] for name in ("camera_info", "depth/image_raw", "image_raw"))
    assert list(info.k) == pytest.approx([16, 0, 15.5, 0, 16, 11.5, 0, 0, 1], abs=1e-4)
    assert depth.data.view(np.float32).reshape(24, 32)[[0, 11], 16] == pytest.approx([math.inf, 9.9], abs=0.05)
    assert (colour.encoding, colour.step, len(colour.data)) == ("rgb8", 96, 24 * 96)

    first = Path("run.mcap").read_bytes()
    command("run", SCOUT, "--script", "drive.rhai", "--record", "again.mcap")
    assert Path("again.mcap").read_bytes() == first


def test_the_other_sensors_and_the_sun_are_recorded():
    topics, sky = recorded(BENCH, "wait(1);"), perilune.Simulation(BENCH).sky("/Site/Mast")
    azimuth, elevation = np.radians([sky["sun_az_deg"], sky["sun_el_deg"]])
    east, north, up = np.sin(azimuth) * np.cos(elevation), np.cos(azimuth) * np.cos(elevation), np.sin(elevation)
    assert xyz(topics["/sun"][0].vector) == pytest.approx([east, north, up], abs=1e-5)
    assert xyz(topics["/Mast/direction"][0].vector) == pytest.approx([north, -east, up], abs=1e-5)
    assert topics["/Box/Box/range"][0].range == pytest.approx(4, abs=1e-3)
    assert xyz(topics["/Box/Box/data"][-1].angular_velocity) == pytest.approx([0, 0, math.radians(30)], abs=1e-3)
    battery = recorded("builtin:survival", "wait(1);", duration="1s")["/Rover/Battery/state"][0]
    assert battery.percentage == pytest.approx(
        perilune.Simulation("builtin:survival").battery("/Site/Rover/Chassis/Battery")["charge"]
    )


def test_scans_and_images_are_arrays():
    simulation = perilune.Simulation(BENCH)
    points = simulation.scan("/Site/Mast")
    assert points.shape == (389, 3) and points[:360, 1] == pytest.approx(-2, abs=1e-3)

    eye = "/Site/Scout/head/eye"
    stereo = perilune.Simulation(SCOUT, overrides={f"{eye}.perilune:imager:baseline": 1.2375})
    left, right = (stereo.image(eye, right=right, depth=True)[10] for right in (False, True))
    # The disparity is the focal length times the baseline over the depth: 16 x 1.2375 / 9.9.
    assert np.array_equal(np.flatnonzero(left) - 2, np.flatnonzero(right)) and left.any()
    assert stereo.image(eye).shape == (24, 32, 3)


def test_isaac_sims_lidars_and_imu_are_read_in_the_stages_axes():
    Path("isaac.usda").write_text("""#usda 1.0
(
    upAxis = "Z"
    metersPerUnit = 1
)
def Xform "Site" {
    double perilune:site:latitude = 0
    double perilune:site:longitude = 0
    token perilune:terrain:base = "sphere"
    def Xform "Mast" {
        double3 xformOp:translate = (0, 0, 2)
        uniform token[] xformOpOrder = ["xformOp:translate"]
        def IsaacImuSensor "Imu" {}
        def Lidar "Fan" {
            bool highLod = 1
            float horizontalFov = 90
            float horizontalResolution = 10
            float verticalFov = 60
            float verticalResolution = 30
        }
        def OmniLidar "Ring" {
            float[] omni:sensor:Core:emitterState:s001:elevationDeg = [10, -45]
            uint omni:sensor:Core:reportRateBaseHz = 360
        }
    }
}
""")
    simulation = perilune.Simulation("isaac.usda")
    # Only the lowest channel of each meets the ground, which is 2 m down.
    fan, ring = (simulation.scan(f"/Site/Mast/{name}") for name in ["Fan", "Ring"])
    assert np.linalg.norm(fan, axis=1) == pytest.approx([4] * 9, abs=1e-3) and (fan[:, 0] > 0).all()
    assert np.linalg.norm(ring, axis=1) == pytest.approx([2 * math.sqrt(2)] * 36, abs=1e-3)
    assert simulation.imu("/Site/Mast/Imu")["acceleration_mps2"] == pytest.approx([0, 1.62, 0], abs=0.01)


def test_a_converted_robot_is_the_referenced_one_and_pixar_reads_it():
    from pxr import Usd, UsdPhysics

    inferred = perilune.convert(XACRO, "scout.usda", arguments={"payload_kg": 2})
    assert any("differential: left_rocker_joint, right_rocker_joint" in line for line in inferred)
    stage = Usd.Stage.Open("scout.usda")
    assert UsdPhysics.MassAPI(stage.GetPrimAtPath("/scout/base_link")).GetMassAttr().Get() == 11
    assert sum(prim.IsA(UsdPhysics.RevoluteJoint) for prim in stage.Traverse()) == 15

    perilune.convert(XACRO, "plain.usda")
    Path("site.usda").write_text(SCOUT.read_text().replace("../../robots/scout/urdf/scout.urdf.xacro", "plain.usda"))
    drive = 'drive("/Site/Scout", 0.3, 5); wait(3); pose("/Site/Scout/base_link").position_m'
    assert perilune.Simulation("site.usda").evaluate(drive) == perilune.Simulation(SCOUT).evaluate(drive)


def test_a_package_elsewhere_is_named_or_asked_for():
    shutil.copy(XACRO, "scout.xacro")
    with pytest.raises(perilune.Error, match="scout_description"):
        perilune.inspect("scout.xacro")
    found = perilune.inspect("scout.xacro", asset_roots={"scout_description": XACRO.parents[1]})
    assert "freed from the world" in str(found)
