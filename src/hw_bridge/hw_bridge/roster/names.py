"""The names of agents and of topics, as a roster writes them."""

import re

from sheepdog_core.errors import excerpt
from sheepdog_core.settings import SettingError

GOAL = 'goal'
AGENT = re.compile(r'goal|(sheep|dog)_(0|[1-9][0-9]{0,6})')
TOPIC = re.compile(r'(/[A-Za-z_][A-Za-z0-9_]{0,60}){1,8}')


def check_topic(key: str, topic: str) -> None:
    if not TOPIC.fullmatch(topic):
        raise SettingError(key, f'{excerpt(topic)} is not a topic; write it like /robot_1/{key}')
