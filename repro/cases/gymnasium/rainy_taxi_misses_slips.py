"""In the rain, walls that are not in the taxi's way keep it from slipping sideways."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Gymnasium#1510",
    needs="gymnasium>=1.2",
    symptom=WrongValue("the cells that a move east from the open centre ends in"),
)
def test_rainy_taxi_misses_slips():
    import gymnasium

    taxi = gymnasium.make("Taxi", is_rainy=True).unwrapped
    taxi.reset(seed=0)

    def east_from_centre():
        taxi.s = taxi.encode(2, 2, 0, 1)
        row, column, _, _ = taxi.decode(taxi.step(2)[0])
        return int(row), int(column)

    with trigger():
        cells = {east_from_centre() for _ in range(100)}
    compare(sorted(cells), right=[(1, 2), (2, 3), (3, 2)], wrong=[(2, 2), (2, 3)])
