"""MaskablePPO averages its statistics over 100 episodes, whatever stats_window_size says."""

from repro import WrongValue, case, compare, trigger

from ._support import small_ppo, toy_env


@case(
    "Stable-Baselines-Team/stable-baselines3-contrib#198",
    needs="sb3-contrib",
    symptom=WrongValue("the returns in a window of three, after eight episodes"),
)
def test_maskable_ignores_stats_window():
    model = small_ppo("MaskablePPO", toy_env(), stats_window_size=3)
    with trigger():
        model.learn(8)
    compare([episode["r"] for episode in model.ep_info_buffer], right=[6, 7, 8], wrong=[1, 2, 3, 4, 5, 6, 7, 8])
