"""The shipped rover on rough ground, on soil and off it, beside the same rover in MuJoCo."""

import tempfile
import time
from pathlib import Path

import mujoco
import numpy as np
from harness import binary, measure

SUBSTEPS_PER_S, SPEED_MPS, WHEEL_M = 360, 0.5, 0.25
SCENE = """#usda 1.0
(
    metersPerUnit = 1
)
def Xform "Site"
{
    double perilune:site:latitude = -45
    double perilune:site:longitude = 100
    string perilune:clock:epoch = "2027-03-01"
    token perilune:terrain:base = "sphere"
    int perilune:terrain:detailSeed = 3
    def Xform "Rover" (references = @perilune://scenes/assets/rover.usda@)
    {
        bool perilune:onGround = 1
    }
}
"""


def perilune_times_real_time(soil: str) -> float:
    """The difference of a long drive and a short one leaves out the cost of loading."""
    with tempfile.TemporaryDirectory() as folder:
        scene, script = Path(folder, "site.usda"), Path(folder, "drive.rhai")
        scene.write_text(SCENE)
        cpu_s = []
        for seconds in (4, 124):
            script.write_text(f'drive("/Site/Rover", {SPEED_MPS}, 1); wait({seconds});')
            run = [binary(), "run", scene, "--script", script, "--set", f"/Site.perilune:soil={soil}"]
            cpu_s.append(measure(run, repeats=3).cpu_s)
    return 120 / (cpu_s[1] - cpu_s[0])


def mujoco_rover() -> mujoco.MjModel:
    """The same links, masses and drives, facing +X. Only its wheels collide, with rigid cells of 0.25 m."""
    spec = mujoco.MjSpec()
    spec.option.timestep, spec.option.gravity = 1 / SUBSTEPS_PER_S, (0, 0, -1.62)
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    relief = np.random.default_rng(3).normal(size=(321, 321))
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(321)] * 2))
    relief = np.fft.ifft2(np.fft.fft2(relief) / (frequency**2 + 3e-4)).real
    spec.add_hfield(name="ground", nrow=321, ncol=321, size=(40, 40, 0.5, 1), userdata=relief.ravel())
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_HFIELD, hfieldname="ground", contype=0)

    def link(parent: mujoco.MjsBody, name: str, at: tuple[float, ...], axis: str, mass_kg: float) -> mujoco.MjsBody:
        body = parent.add_body(pos=at)
        body.add_joint(name=name, axis=[float(axis == each) for each in "xyz"])
        if not name.startswith("wheel"):
            body.add_geom(size=(0.25, 0, 0), mass=mass_kg, contype=0, conaffinity=0)
        return body

    def servo(joint: str, stiffness: float, damping: float, most_nm: float) -> None:
        actuator = spec.add_actuator(target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT, forcerange=(-most_nm, most_nm))
        actuator.biastype = mujoco.mjtBias.mjBIAS_AFFINE
        actuator.gainprm[0], actuator.biasprm[1:3] = stiffness or damping, (-stiffness, -damping)

    def wheel(parent: mujoco.MjsBody, name: str, at: tuple[float, ...], steers: bool) -> None:
        if steers:
            parent, at = link(parent, f"steering{name}", at, "z", 2), (0, 0, 0)
            servo(f"steering{name}", 1700, 100, 60)
        hub = link(parent, f"wheel{name}", at, "y", 4)
        tyre = {"type": mujoco.mjtGeom.mjGEOM_CYLINDER, "size": (WHEEL_M, 0.1, 0), "quat": (1, 1, 0, 0)}
        hub.add_geom(mass=4, conaffinity=0, **tyre)
        servo(f"wheel{name}", 0, 100, 45)

    chassis = spec.worldbody.add_body(pos=(-33, 0.1, 1.3))
    chassis.add_freejoint()
    chassis.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=(0.72, 0.5, 0.22), mass=134, contype=0, conaffinity=0)
    for side, y in (("Left", 1), ("Right", -1)):
        rocker = link(chassis, f"rocker{side}", (0, 0.6 * y, -0.1), "y", 4)
        bogie = link(rocker, f"bogie{side}", (-0.425, 0, -0.15), "y", 3)
        wheel(rocker, f"Front{side}", (0.85, 0.2 * y, -0.45), steers=True)
        wheel(bogie, f"Middle{side}", (0.425, 0.2 * y, -0.3), steers=False)
        wheel(bogie, f"Rear{side}", (-0.425, 0.2 * y, -0.3), steers=True)
    differential = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1="rockerLeft", name2="rockerRight")
    differential.data[:5] = (0, -1, 0, 0, 0)
    return spec.compile()


def mujoco_times_real_time() -> float:
    model = mujoco_rover()
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, nstep=4 * SUBSTEPS_PER_S)
    data.ctrl[model.actuator_biasprm[:, 1] == 0] = SPEED_MPS / WHEEL_M
    start_m, start_s = data.qpos[:2].copy(), time.process_time()
    mujoco.mj_step(model, data, nstep=120 * SUBSTEPS_PER_S)
    cpu_s = time.process_time() - start_s
    if np.linalg.norm(data.qpos[:2] - start_m) < 50:
        raise SystemExit("MuJoCo's rover did not drive, so its time says nothing")
    return 120 / cpu_s


def main() -> None:
    # They take turns, so that a busy spell on the machine slows all alike.
    rounds = [(mujoco_times_real_time(), *map(perilune_times_real_time, ("lunar", "rigid"))) for _ in range(5)]
    peer, *speeds = np.median(rounds, axis=0)
    print(f"MuJoCo {mujoco.__version__}, rigid: {peer:.0f} times real time")
    for soil, ours in zip(("lunar", "rigid"), speeds, strict=True):
        print(f"Perilune, {soil}: {ours:.0f} times real time, {ours / peer:.2f} times MuJoCo's speed")


if __name__ == "__main__":
    main()
