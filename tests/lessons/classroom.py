"""The whole app without a browser, as a student works it."""

from ncmviz.app.saving.opening import open_files
from tests.app.headless import Screen

HEAD = 'format = "ncmviz lesson"\nversion = 2\ntitle = "Mine"\n'


class Classroom(Screen):
    async def upload(self, text, name="mine.toml"):
        open_files(self.state, self.explorer._header.job, {name: text.encode()})
        return await self.settle()

    async def start(self, name, step=1):
        await self.click("lesson", name)
        return await self.press("next", step)

    async def press(self, action, value=""):
        self.card._receive(self.card, {"action": action, "value": str(value)}, [])
        return await self.settle()

    async def reloaded(self):
        return await Classroom().open(await self.stored())

    @property
    def card(self):
        return self.state.lessons.widget.children[0]

    @property
    def words(self):
        return self.text("lesson")
