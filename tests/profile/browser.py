"""Drives headless Chromium by the DevTools protocol, over a pair of pipes."""

import base64
import json
import os
import select
import shutil
import subprocess

CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")
PATIENCE_SECONDS = 120


class Browser:
    def __init__(self, folder):
        their_input, self.orders = os.pipe()
        self.answers, their_output = os.pipe()
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--remote-debugging-pipe"]
        flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        # It takes the pipes as descriptors 3 and 4.
        command = [
            "sh",
            "-c",
            'exec "$@" 3<&0 4>&1 </dev/null >&2',
            "sh",
            CHROMIUM,
            *flags,
            f"--user-data-dir={folder}",
        ]
        self.process = subprocess.Popen(command, stdin=their_input, stdout=their_output)
        os.close(their_input)
        os.close(their_output)
        self.unread, self.serial, self.session, self.events = b"", 0, {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        os.close(self.orders)  # at which it ends
        self.process.wait(PATIENCE_SECONDS)
        os.close(self.answers)

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.answers], [], [], PATIENCE_SECONDS)[0], "Chromium does not answer"
            more = os.read(self.answers, 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **parameters):
        self.serial += 1
        order = {"id": self.serial, "method": method, "params": parameters, **self.session}
        os.write(self.orders, json.dumps(order).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.serial:
            pass
        assert "result" in answer, answer
        return answer["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path, scheme="light", width=1280, height=1400):
        self.events = []
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.settle()
        assert [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")] == [path.as_uri()]

    def value(self, expression):
        """Also fails if any script of the page has, or if the browser has refused anything."""
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        assert self.seen("Runtime.exceptionThrown") == []
        assert [event for event in self.seen("Log.entryAdded") if event["entry"]["level"] == "error"] == []
        return answer["result"].get("value")

    def settle(self):
        self.value("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(one => one.textContent)")

    def press(self, *keys):
        for key in keys:
            text = {"Enter": {"text": "\r"}, "Tab": {"windowsVirtualKeyCode": 9}}.get(key, {})
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, **text)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)
        self.settle()

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)
        self.settle()

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
