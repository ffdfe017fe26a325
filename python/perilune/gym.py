"""Gymnasium environments. Importing this registers `perilune/Rover-v0`."""

from __future__ import annotations

import math
import pathlib
from typing import Any, Generic, TypeVar

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ._arguments import Path
from ._problems import Fault
from ._simulation import Simulation

__all__ = ["ROVER_SCENE", "RoverEnv", "SceneEnv"]

ROVER_SCENE = pathlib.Path(__file__).with_name("rover.usda")

Observation = TypeVar("Observation")
Action = TypeVar("Action")
Floats = NDArray[np.float32]


class SceneEnv(gymnasium.Env[Observation, Action], Generic[Observation, Action]):
    """The base of an environment over any scene. Give it its spaces, and write `observe`, `act` and `judge`.

    Each step applies an action, and lets `step_s` of world time pass. A fault terminates the episode, and the end of
    the scene's duration truncates it. Further keywords are those of `Simulation`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}

    def __init__(
        self,
        scene: Path,
        step_s: float = 0.1,
        render_mode: str | None = None,
        render_size: tuple[int, int] = (480, 360),
        **options: Any,
    ) -> None:
        self.simulation = Simulation(scene, **{"progress": False, **options})
        self.step_s, self.render_mode, self.render_size = step_s, render_mode, render_size
        self.metadata = {**self.metadata, "render_fps": 1 / step_s}

    def begin(self, options: dict[str, Any]) -> None:
        """Sets an episode up after the simulation's reset. Draw anything random from `self.np_random`."""

    def observe(self) -> Observation:
        """What the agent senses now, as a new object."""
        raise NotImplementedError

    def act(self, action: Action) -> None:
        """Sends the commands for an action."""
        raise NotImplementedError

    def judge(self) -> tuple[float, bool, dict[str, Any]]:
        """The reward for the last step, whether the episode is over, and its `info`."""
        raise NotImplementedError

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.simulation.reset()
        self.begin(options or {})
        return self.observe(), {}

    def step(self, action: Action) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self.act(action)
        fault = {}
        try:
            self.simulation.wait(self.step_s)
        except Fault as problem:
            fault = {"fault": str(problem)}
        reward, is_over, info = self.judge()
        return self.observe(), reward, is_over or bool(fault), self.simulation.ended, info | fault

    def render(self) -> Any:
        return np.asarray(self.simulation.render(size=self.render_size)) if self.render_mode else None

    def close(self) -> None:
        self.simulation.close()


class RoverEnv(SceneEnv[Floats, Floats]):
    """The shipped rover must reach a goal 10 to 20 m away, on soil and among rocks, before its battery is empty.

    An action is the speed and the rate of turn to the left, from -1 to 1. An observation is, each from -1 to 1: the
    goal's distance, and the cosine and sine of its bearing to the left; the speed, the rate of turn, the tilt, the
    slip and the charge; and the ranges along seven rays that slope down ahead, from left to right. The reward is the
    metres gained less the share of the battery spent, with 10 more for arriving and 10 less for being stopped.
    """

    ROVER, CHASSIS, BATTERY = "/Site/Rover", "/Site/Rover/Chassis", "/Site/Rover/Chassis/Battery"
    EYE = "/Site/Rover/Chassis/Hazcam"
    SPEED_MPS, TURN_DPS = 0.5, 15.0
    FIELD_M, GOAL_M, ARRIVED_M = 40.0, (10.0, 20.0), 1.0
    STEEPEST_DEG, RAY_M = 35.0, 8.0
    RAYS = [(math.sin(angle), 0.0, -math.cos(angle)) for angle in np.radians(np.linspace(-45, 45, 7))]

    def __init__(self, render_mode: str | None = None, step_s: float = 0.5, **options: Any) -> None:
        super().__init__(ROVER_SCENE, step_s, render_mode, **options)
        self.action_space = gymnasium.spaces.Box(-1, 1, (2,), np.float32)
        self.observation_space = gymnasium.spaces.Box(-1, 1, (8 + len(self.RAYS),), np.float32)
        self.goal_m = np.zeros(2)
        """East and north of the site."""
        self._last = 0.0, 1.0

    def begin(self, options: dict[str, Any]) -> None:
        random = self.np_random
        (east_m, north_m), (yaw, bearing) = random.uniform(-1, 1, 2) * self.FIELD_M, random.uniform(0, math.tau, 2)
        rotation = [0, math.sin(yaw / 2), 0, math.cos(yaw / 2)]
        self.simulation.transform_entity(self.ROVER, [east_m, 0, -north_m], rotation, snap_to_ground=True)
        self.simulation.follow(self.ROVER, distance_m=6, chase=True)
        away_m = random.uniform(*self.GOAL_M) * np.array([math.sin(bearing), math.cos(bearing)])
        self.goal_m = np.asarray(options.get("goal_m", away_m + (east_m, north_m)), np.float64)
        self.simulation.wait(1)
        self._last = self._to_goal()[0], self.simulation.battery(self.BATTERY)["charge"]

    def _to_goal(self) -> tuple[float, float]:
        """The goal's distance, and its bearing to the left in radians."""
        x, _, z = self.simulation.pose(self.CHASSIS)["position_m"]
        east_m, north_m = self.goal_m - (x, -z)
        heading = math.radians(self.simulation.vehicle(self.ROVER)["heading_deg"])
        return math.hypot(east_m, north_m), heading - math.atan2(east_m, north_m)

    def observe(self) -> Floats:
        simulation, (distance_m, bearing) = self.simulation, self._to_goal()
        state, eye = simulation.vehicle(self.ROVER), simulation.pose(self.EYE)
        hits = [simulation.raycast(eye["position_m"], ray, self.RAY_M) for ray in _turned(eye["rotation"], self.RAYS)]
        values = [
            *(distance_m / (2 * self.GOAL_M[1]), math.cos(bearing), math.sin(bearing)),
            *(state["speed_mps"] / self.SPEED_MPS, state["turn_dps"] / self.TURN_DPS),
            simulation.body(self.ROVER)["tilt_deg"] / self.STEEPEST_DEG,
            *(state["slip"], simulation.battery(self.BATTERY)["charge"]),
            *(hit["distance_m"] / self.RAY_M if hit else 1.0 for hit in hits),
        ]
        return np.clip(np.array(values, np.float32), -1, 1)

    def act(self, action: Floats) -> None:
        speed, turn = np.clip(np.asarray(action, np.float64), -1, 1)
        self.simulation.drive(self.ROVER, speed * self.SPEED_MPS, turn * self.TURN_DPS)

    def judge(self) -> tuple[float, bool, dict[str, Any]]:
        distance_m, battery = self._to_goal()[0], self.simulation.battery(self.BATTERY)
        (before_m, charge_before), self._last = self._last, (distance_m, battery["charge"])
        has_arrived = distance_m < self.ARRIVED_M
        is_stopped = not has_arrived and (
            battery["empty"]
            or self.simulation.vehicle(self.ROVER)["stuck"]
            or self.simulation.body(self.ROVER)["tilt_deg"] > self.STEEPEST_DEG
        )
        reward = before_m - distance_m - (charge_before - battery["charge"]) + 10.0 * (has_arrived - is_stopped)
        return reward, has_arrived or is_stopped, {"is_success": has_arrived, "distance_m": distance_m}


def _turned(rotation: list[float], vectors: list[tuple[float, float, float]]) -> list[list[float]]:
    """Vectors turned by a quaternion of x, y, z and w."""
    twice = 2 * np.cross(rotation[:3], vectors)
    turned: list[list[float]] = (np.array(vectors) + rotation[3] * twice + np.cross(rotation[:3], twice)).tolist()
    return turned


gymnasium.register("perilune/Rover-v0", entry_point="perilune.gym:RoverEnv", max_episode_steps=400)
