"""A game that has no chance in it."""

from zlib import crc32


def started(game, frames=0):
    """Load one of the wheel's games without sticky actions, and let some frames pass."""
    from ale_py import ALEInterface, roms

    ale = ALEInterface()
    ale.setInt("random_seed", 0)
    ale.setFloat("repeat_action_probability", 0)
    ale.loadROM(str(roms.get_rom_path(game)))
    idle(ale, frames)
    return ale


def idle(ale, frames):
    """Press nothing for some frames, and return checksums of the memory and the screen after each."""
    memories, screens = [], []
    for _ in range(frames):
        ale.act(0)
        memories.append(crc32(ale.getRAM().tobytes()))
        screens.append(crc32(ale.getScreen().tobytes()))
    return memories, screens
