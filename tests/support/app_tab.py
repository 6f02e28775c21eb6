"""A tab of the page in Playwright, worked by the names that a user sees."""

from playwright.sync_api import expect


class Tab:
    def __init__(self, page):
        self.page = page
        self.report = page.locator(".sheet:not(.stale)")
        self.formula = page.get_by_role("textbox", name="Formula", exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, name):
        return self.page.locator("input, select").and_(self.page.get_by_label(name, exact=True))

    def place(self, name):
        return self.page.get_by_role("group", name=name, exact=True)

    def section(self, title):
        self.page.locator(".disclosure", has_text=title).click()

    def pick(self, label, *names):
        for name in names:
            self.field(label).fill(name)
            self.field(label).press("Enter")

    def choose(self, outcome, *predictors):
        self.pick("Choose what to explain", outcome)
        self.pick("Add a predictor", *predictors)

    def open(self, *paths, button="Choose a file"):
        with self.page.expect_file_chooser() as chooser:
            self.button(button).click()
        chooser.value.set_files(paths)

    def drop(self, name, text):
        script = """([name, text]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], name));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
        }"""
        self.page.locator("main").wait_for()
        self.page.evaluate(script, [name, text])

    def penguins(self):
        self.button("Try the penguins").click()
        self.sees("344 rows")

    def download(self, name, folder):
        self.button("Other formats").click()
        with self.page.expect_download() as download:
            self.page.locator(".menu").get_by_text(name, exact=True).click()
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def reads(self, text):
        """Wait until a document that is shown as current holds the text."""
        expect(self.report).to_contain_text(text)
