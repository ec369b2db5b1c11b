"""What the operator should do next, in an order that the bridge accepts.

The words are those of `sheepdog robots`, and of the viewer's buttons.
"""

from hw_bridge.bridge import BUT_NOT, Bridge, BridgeState
from sheepdog_core.wording import listed, say

TO_GO_ON = 'to go on: '
READY = 'arm, as every robot is ready'


def tell(text: str) -> None:
    say(text, 'robots')


def next_actions(bridge: Bridge, now: float, *, finished: bool) -> str:
    """Return the actions, or an empty string if all goes as it should."""
    if bridge.state is BridgeState.STOPPED:
        return 'clear'
    if bridge.state is BridgeState.RETURNING:
        return ''
    if finished:
        return ', then '.join([*_to_the_start(bridge), 'next', 'arm'])
    armed = bridge.state is BridgeState.ARMED
    robots = [robot for robot in bridge.robots.values() if robot.fault or not armed]
    if not robots:
        return ''
    unfit = [robot for robot in robots if bridge.problem(robot, now)]
    if not unfit:
        return f'arm, to bring back {listed([r.name for r in robots])}' if armed else READY
    statuses = {robot.name: robot.driver.status(now) for robot in unfit if robot.driver}
    unzeroed = [n for n, s in statuses.items() if s.linked and s.imu_ready and not s.heading_zeroed]
    broken = [robot.name for robot in unfit if robot.name not in unzeroed]
    distrusted = [robot.name for robot in unfit if robot.monitor and robot.monitor.needs_jog]
    actions = [f'fix {listed(broken)}'] if broken else []
    if armed and (unzeroed or distrusted):
        actions.append('disarm')
    if distrusted:
        actions.append(f'jog {listed(distrusted)}')
    if unzeroed:
        actions += ['turn every 3pi to face along x', 'zero']
    return ', then '.join([*actions, 'arm'])


def _to_the_start(bridge: Bridge) -> list[str]:
    if bridge.roster.tracking is None:
        return ['carry the robots back']
    if not bridge.away:
        return []
    return [f'carry {listed(bridge.away)} back'] if BUT_NOT in bridge.reason else ['return']
