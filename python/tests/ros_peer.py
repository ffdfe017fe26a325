"""Usage: ros_peer.py SCENE PROGRAM... Steers the scene's scout through Cyclone DDS, and calls its services.

It opens DDS, so test_ros.py runs it only in a network namespace that holds nothing but loopback.
"""

import os
import signal
import socket
import subprocess
import sys
import time

from cyclonedds.domain import DomainParticipant
from cyclonedds.idl import make_idl_struct
from cyclonedds.idl.types import array, float64, int32, int64, sequence, uint8, uint32, uint64
from cyclonedds.pub import DataWriter
from cyclonedds.qos import Policy, Qos
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

assert [name for _, name in socket.if_nameindex()] == ["lo"], "this is not a namespace of its own"
DOMAIN, RELIABLE = 17, Qos(Policy.Reliability.Reliable(10**8), Policy.History.KeepLast(1))
node = DomainParticipant(DOMAIN)


def kind(name, /, **fields):
    package, part, own = name.split("/")
    return make_idl_struct(own, f"{package}::{part}::dds_::{own}_", fields)


HEADER = {"sec": int32, "nanosec": uint32, "frame_id": str}
Twist = kind("geometry_msgs/msg/Twist", linear=array[float64, 3], angular=array[float64, 3])
Clock = kind("rosgraph_msgs/msg/Clock", sec=int32, nanosec=uint32)
numbers = sequence[float64]
JointState = kind(
    "sensor_msgs/msg/JointState", **HEADER, name=sequence[str], position=numbers, velocity=numbers, effort=numbers
)
Odometry = kind("nav_msgs/msg/Odometry", **HEADER, child=str, pose=array[float64, 43], twist=array[float64, 42])
Compressed = kind("sensor_msgs/msg/CompressedImage", **HEADER, format=str, data=sequence[uint8])
Transforms = kind("tf2_msgs/msg/TFMessage", count=uint32, **HEADER, child=str)


def reader(name, message, qos=RELIABLE):
    return DataReader(node, Topic(node, name, message), qos)


def writer(name, message):
    return DataWriter(node, Topic(node, name, message), RELIABLE)


def until(what, source, holds=lambda _: True, meanwhile=lambda: None):
    deadline = time.monotonic() + 40
    while time.monotonic() < deadline and run.poll() is None:
        meanwhile()
        time.sleep(0.05)
        for message in source.take(10):
            if message.sample_info.valid_data and holds(message):
                return message
    raise AssertionError(f"waited in vain for {what}")


def service(name, title, argument, **reply):
    """Cyclone's form of a call, in which the client's id and a count come first."""
    stem, ids = f"simulation_interfaces/srv/{title}", {"client": uint64, "count": int64}
    request = kind(f"{stem}_Request", **ids, argument=argument)
    requests = writer(f"rq/{name}Request", request)
    replies = reader(f"rr/{name}Reply", kind(f"{stem}_Response", **ids, **reply, result=uint8, error=str))
    counts = iter(range(1, 99))

    def call(value):
        while not requests.get_matched_subscriptions():
            time.sleep(0.05)
        time.sleep(0.2)
        requests.write(request(7, next(counts), value))
        return until(f"a reply to {name}", replies)

    return call


def ticks():
    time.sleep(0.3)
    clock.take(10)
    now = until("the clock", clock)
    return round(60 * (now.sec + now.nanosec / 1e9))


environment = os.environ | {"ROS_DOMAIN_ID": str(DOMAIN), "RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"}
run = subprocess.Popen([*sys.argv[2:], "run", sys.argv[1], "--ros"], env=environment)
try:
    clock, odometry, joints = (
        reader("rt/clock", Clock),
        reader("rt/Scout/odom", Odometry),
        reader("rt/Scout/joint_states", JointState),
    )
    speeds, targets = writer("rt/Scout/cmd_vel", Twist), writer("rt/Scout/joint_commands", JointState)
    until("a metre's drive", odometry, lambda it: it.pose[0] > 1, lambda: speeds.write(Twist([0.4, 0, 0], [0, 0, 0])))
    stopped = until("a stop once commands cease", odometry, lambda it: abs(it.twist[0]) < 1e-3)
    assert stopped.pose[0] < 2, stopped
    pan = JointState(0, 0, "", ["pan"], [0.5], [], [])
    until(
        "the head to pan",
        joints,
        lambda it: abs(it.position[it.name.index("pan")] - 0.5) < 0.01,
        lambda: targets.write(pan),
    )
    latched = Qos(Policy.Reliability.Reliable(10**8), Policy.Durability.TransientLocal)
    assert until("static transforms that were sent long ago", reader("rt/tf_static", Transforms, latched)).sec == 0
    pictures = reader("rt/Scout/eye/image_raw/compressed", Compressed)
    assert bytes(until("a picture", pictures).data[:2]) == b"\xff\xd8"

    set_state = service("set_simulation_state", "SetSimulationState", uint8)
    get_state = service("get_simulation_state", "GetSimulationState", uint8, state=uint8)
    step, reset = (
        service("step_simulation", "StepSimulation", uint64),
        service("reset_simulation", "ResetSimulation", uint8),
    )
    assert [step(1).result, set_state(2).result, set_state(2).result, get_state(0).state] == [4, 1, 101, 2]
    before = ticks()
    assert (step(30).result, ticks() - before, get_state(0).state) == (1, 30, 2)
    assert (reset(1).result, reset(0).result, ticks(), set_state(1).result) == (0, 1, 0, 1)
    until("odometry from the start again", odometry, lambda it: it.sec == 1 and abs(it.pose[0]) < 0.01)
    run.send_signal(signal.SIGINT)
    assert run.wait(20) == 0
finally:
    run.kill()
