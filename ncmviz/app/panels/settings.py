"""The base of a view whose choices are saved with the work."""

from functools import partial
from typing import Any

from ncmviz.app.panels.base import Panel
from ncmviz.state.view_options import checked_option


class SettingsPanel(Panel):
    """Its settings are the `VIEW_OPTIONS` of the view `key`, which `depends_on` must name."""

    key: str
    _is_asked = False

    def setting(self, name: str) -> Any:
        return self.state.scene.option(f"{self.key}.{name}")

    def add_settings(self, *names: str) -> None:
        """Let the action with each of these names choose that setting."""
        self.actions |= {name: partial(self._choose_one, name) for name in names}

    def choose(self, **settings: object) -> None:
        """Change settings as the user asks. Choosing the same again restarts stopped work."""
        scene = self.state.scene
        given = ((f"{self.key}.{name}", value) for name, value in settings.items())
        options = {key: checked_option(key, value) for key, value in given}
        changed = {key: value for key, value in options.items() if value != scene.option(key)}
        self._is_asked = True
        if changed:
            self.state.update(view_options={**scene.view_options, **changed})
        else:
            self.refresh_safely(scene)

    def was_asked(self) -> bool:
        """Whether this refresh follows `choose`, so that its work goes on in a hidden view."""
        is_asked, self._is_asked = self._is_asked, False
        return is_asked

    def _choose_one(self, name: str, value: str) -> None:
        self.choose(**{name: value})
