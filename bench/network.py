"""A relay in front of the Postgres socket that makes the server seem a network away."""

import queue
import socket
import threading
import time
from pathlib import Path

SOCKET = ".s.PGSQL.5432"


class SlowLink:
    """Listens in `folder`, adds `delay` seconds to each round trip, and counts the round trips."""

    def __init__(self, folder: Path, server_folder: str, delay: float) -> None:
        """Start to listen."""
        self.round_trips = 0
        self._one_way = delay / 2
        self._server = f"{server_folder}/{SOCKET}"
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(folder / SOCKET))
        self._listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while True:
            client, _ = self._listener.accept()
            server = socket.socket(socket.AF_UNIX)
            server.connect(self._server)
            answered = threading.Event()
            for source, sink in ((client, server), (server, client)):
                line: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
                threading.Thread(
                    target=self._take,
                    args=(source, line, answered),
                    kwargs={"is_client": source is client},
                    daemon=True,
                ).start()
                threading.Thread(target=self._deliver, args=(line, sink), daemon=True).start()

    def _take(
        self,
        source: socket.socket,
        line: queue.SimpleQueue[tuple[float, bytes]],
        answered: threading.Event,
        *,
        is_client: bool,
    ) -> None:
        while data := source.recv(1 << 20):
            if not is_client:
                answered.set()
            elif answered.is_set():
                answered.clear()
                self.round_trips += 1
            line.put((time.perf_counter() + self._one_way, data))
        line.put((0, b""))

    @staticmethod
    def _deliver(line: queue.SimpleQueue[tuple[float, bytes]], sink: socket.socket) -> None:
        try:
            while (parcel := line.get())[1]:
                time.sleep(max(0, parcel[0] - time.perf_counter()))
                sink.sendall(parcel[1])
            sink.shutdown(socket.SHUT_WR)
        except BrokenPipeError:
            # A connection that has closed has no use for the last reply.
            pass
