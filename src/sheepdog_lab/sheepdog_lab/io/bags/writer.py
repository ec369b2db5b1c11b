"""Write a rosbag2 folder of MCAP files, in which all that was flushed survives a crash."""

import contextlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml
from mcap.writer import CompressionType, Writer

from sheepdog_core import __version__
from sheepdog_core.errors import InputError, RunError
from sheepdog_lab.io.bags import records
from sheepdog_lab.io.bags.records import METADATA_NAME, Topic

# The time of receipt and of publication in nanoseconds, the topic, and the message as CDR.
Entry = tuple[int, int, Topic, bytes]

# A file's index has an entry for each topic in each flush, and waits in memory until the file is
# closed. Going on in a new file keeps that small, and closing quick enough for Ctrl-C.
_MOST_INDEX_ENTRIES = 150_000
_INDEX_ENTRIES_PER_CHUNK = 10
_CHUNK_BYTES = 4 * 2**20


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _as_yaml(data: Any) -> str:
    return str(yaml.dump(data, Dumper=_Dumper, sort_keys=False, width=2**20))


def refuse_existing(folder: Path) -> None:
    if os.path.lexists(folder):
        raise InputError(f'{folder}: exists, and a bag never overwrites; name a new folder')


class _MessageStats:
    """The messages of a file or a bag: how many, and from when to when."""

    def __init__(self) -> None:
        self.counts: Counter[Topic] = Counter()
        self._first = self._last = 0

    def add(self, entries: list[Entry]) -> None:
        first, last = entries[0][0], entries[-1][0]
        self._first = min(self._first, first) if self.counts else first
        self._last = max(self._last, last)
        self.counts.update(entry[2] for entry in entries)

    def described(self) -> dict[str, Any]:
        return {
            'starting_time': {'nanoseconds_since_epoch': self._first},
            'duration': {'nanoseconds': self._last - self._first},
            'message_count': self.counts.total(),
        }


class BagWriter:
    """Makes `folder`, which must not exist. Failures to write are raised as `RunError`."""

    def __init__(self, folder: Path, provenance: dict[str, Any]) -> None:
        refuse_existing(folder)
        self.folder = folder
        self._provenance = {'format_version': records.FORMAT_VERSION, **provenance}
        self._whole = _MessageStats()
        self._files: dict[str, _MessageStats] = {}
        self._broken = False
        with self._writing():
            folder.mkdir(parents=True)
            self._open_file()

    def write(self, entries: list[Entry]) -> None:
        """Add messages, which are in the order of their receipt."""
        if not entries:
            return
        with self._writing():
            if self._index_entries > _MOST_INDEX_ENTRIES:
                self._close_file()
                self._open_file()
            channels, add = self._channels, self._writer.add_message
            for received, published, topic, data in entries:
                add(channels.get(topic) or self._add_channel(topic), received, data, published)
        self._whole.add(entries)
        self._stats.add(entries)

    def holds(self, name: str) -> bool:
        return any(topic.name == name for topic in self._whole.counts)

    def flush(self) -> None:
        """Hand all messages so far to the operating system."""
        with self._writing():
            self._writer.flush()
        self._index_entries += len(self._channels) + _INDEX_ENTRIES_PER_CHUNK

    def close(self) -> None:
        """Write the index and the metadata, unless writing has failed before."""
        if self._broken:
            return
        with self._writing():
            self._close_file()
            text = _as_yaml({records.METADATA_KEY: self._metadata(self._whole, self._files)})
            draft = self.folder / f'.{METADATA_NAME}'
            draft.write_text(text, encoding='utf-8')
            draft.replace(self.folder / METADATA_NAME)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._broken = True
            kept = "; 'sheepdog analyze' reads what it holds" if self._whole.counts else ''
            raise RunError(f'{self.folder}: cannot be written: {error.strerror}{kept}') from None

    def _open_file(self) -> None:
        self._name = f'{self.folder.name}_{len(self._files)}.mcap'
        self._file = (self.folder / self._name).open('xb')
        self._stats = self._files[self._name] = _MessageStats()
        self._schemas: dict[str, int] = {}
        self._channels: dict[Topic, int] = {}
        self._index_entries = 0
        self._writer: Any = Writer(self._file, _CHUNK_BYTES, CompressionType.ZSTD)
        self._writer.start('ros2', f'sheepdog {__version__}')
        # At the start too, as rosbag2 does, so that a file cut short still has its provenance.
        self._add_metadata()
        self._file.flush()

    def _close_file(self) -> None:
        self._writer.flush()
        self._add_metadata()
        self._writer.finish()
        self._file.close()

    def _add_metadata(self) -> None:
        text = _as_yaml(self._metadata(self._stats, [self._name]))
        self._writer.add_metadata('rosbag2', {'serialized_metadata': text})

    def _add_channel(self, topic: Topic) -> int:
        if not (schema := self._schemas.get(topic.type)):
            schema = self._writer.register_schema(topic.type, 'ros2msg', topic.definition.encode())
            self._schemas[topic.type] = schema
        details = {'offered_qos_profiles': _as_yaml(topic.qos), 'topic_type_hash': topic.type_hash}
        channel = self._writer.register_channel(topic.name, 'cdr', schema, details)
        return self._channels.setdefault(topic, channel)

    def _metadata(self, stats: _MessageStats, files: Iterable[str]) -> dict[str, Any]:
        topics = [
            {
                'topic_metadata': {
                    'name': topic.name,
                    'type': topic.type,
                    'serialization_format': 'cdr',
                    'offered_qos_profiles': topic.qos,
                    'type_description_hash': topic.type_hash,
                },
                'message_count': count,
            }
            for topic, count in sorted(stats.counts.items(), key=lambda item: item[0].name)
        ]
        return {
            'version': records.ROSBAG_VERSION,
            'storage_identifier': 'mcap',
            **stats.described(),
            'topics_with_message_count': topics,
            'compression_format': '',
            'compression_mode': '',
            'relative_file_paths': list(files),
            'files': [{'path': name, **self._files[name].described()} for name in files],
            'custom_data': {records.PROVENANCE_KEY: json.dumps(self._provenance)},
            'ros_distro': self._provenance.get('ros_distro', ''),
        }
