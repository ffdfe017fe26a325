import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import perilune.gym  # noqa: F401

NAME = "perilune/Rover-v0"


def test_gymnasium_accepts_it():
    check_env(gymnasium.make(NAME, render_mode="rgb_array", render_size=(32, 24)).unwrapped)


def episode(policy, seed):
    environment = gymnasium.make(NAME, step_s=1.0)
    observation, _ = environment.reset(seed=seed)
    while True:
        observation, _, terminated, truncated, info = environment.step(np.array(policy(observation), np.float32))
        if terminated or truncated:
            return observation, info


def test_steering_for_the_goal_reaches_it():
    def toward_the_goal(observation):
        return max(observation[1], 0), np.clip(3 * np.arctan2(observation[2], observation[1]), -1, 1)

    assert episode(toward_the_goal, seed=1)[1]["is_success"]


def test_turning_on_the_spot_empties_the_battery():
    observation, info = episode(lambda _: (0, 1), seed=1)
    assert not info["is_success"] and observation[7] < 0.01


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_a_vector_of_them_gives_what_each_does_alone(mode):
    # This one starts the thread pools, which a forked worker must do without.
    alone = gymnasium.make(NAME)
    alone.reset(seed=6)
    right = alone.step(np.ones(2, np.float32))[0]
    vector = gymnasium.make_vec(NAME, 2, vectorization_mode=mode)
    vector.reset(seed=5)
    observations = vector.step(np.ones((2, 2), np.float32))[0]
    vector.close()
    np.testing.assert_array_equal(observations[1], right)
    assert not np.array_equal(observations[0], right)
