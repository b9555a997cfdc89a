"""All that an issue says: the library, the reporter's versions, the code and the symptom."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name
from packaging.version import Version

from repro.issues.attachments import files_in
from repro.issues.blocks import blocks_of
from repro.issues.drafts import Draft, drafts_of
from repro.issues.library import Involved, involved_packages
from repro.issues.names import Importer, defined_and_missing
from repro.issues.outputs import outputs_in
from repro.issues.paste import lines_of
from repro.issues.places import Packages
from repro.issues.release_files import Sources
from repro.issues.snippets import Snippet, has_blocks_of_code, pieces_of, snippet_in
from repro.issues.stated import on_the_index, stated_python, stated_versions, unnamed_versions
from repro.issues.symptoms import about_the_fault, reported_in
from repro.issues.threads import Issue
from repro.issues.tracebacks import parse
from repro.issues.versions import identify
from repro.judging import printed
from repro.judging.reported import Reported
from repro.model.artifacts import Release
from repro.model.constraints import Constraints, parsed
from repro.model.judgement import Judgement
from repro.model.revision import Revision
from repro.packages import archives, index, unpack
from repro.packages.declarations import Declarations, declarations_of, without_marker
from repro.packages.resolve import today
from repro.packages.rules import NO_RULE
from repro.planning.constraints import merged
from repro.running.runner import Runner
from repro.sources.imports import imports_of
from repro.sources.requirements import pip_installs
from repro.sources.script_files import ScriptFiles, Trust
from repro.sources.scripts import Script, script_of
from repro.support.errors import ReproError, UnknownPackage
from repro.support.parallel import in_parallel
from repro.support.single_flight import SingleFlight

BLOCK_LIMIT = 500
# Only a library's own wheel is searched for a name whose import is missing, and no heavy one.
SEARCHED_BYTES = 30 * 2**20
_SHOWS_WARNINGS = 'import warnings; warnings.simplefilter("default")'
_NO_NAME = re.compile(r"(?:AttributeError: module|cannot import name \S+ from) '(\w+)(?:\.\w+)*\.(\w+)'")


class Candidate(NamedTuple):
    script: Script
    draft: Draft


class Reading:
    def __init__(self, runner: Runner, issue: Issue, match: str | None, listed: Sequence[Path]) -> None:
        self.runner, self.issue, self._match, self._listed = runner, issue, match, listed
        self._matrix, self._cache = runner.catalogue.matrix, runner.cache
        self._packages = Packages(self._matrix)
        self._report = parse(lines_of(issue.text), self._matrix.message_appendix)
        blocks = [block for post in issue.posts for block in blocks_of(post)][:BLOCK_LIMIT]
        self._pieces = pieces_of(blocks)
        self._files = files_in(blocks)
        self._fault = about_the_fault(issue.text, self._pieces)
        self._symptoms: SingleFlight[str, Reported] = SingleFlight()
        is_whole = self._fault == issue.text
        self._faults_report = self._report if is_whole else parse(lines_of(self._fault), self._matrix.message_appendix)

    @cached_property
    def involved(self) -> list[Involved]:
        imported = {name.partition(".")[0] for name in imports_of(one.code.encode() for one in self._snippets)}
        imported -= {name.removesuffix(".py") for name in self._files}
        missing = {name for one in self._snippets for name in defined_and_missing(one.code)[1]}
        modules = imported.union(filter(None, map(self._module_meant_by, missing - imported)))
        tracker = (self.issue.report or "").partition("#")[0].partition("/")[2]
        found = involved_packages(self._matrix, self._cache, self.issue.text, tracker, self._report.failures, modules)

        def is_beside_the_point(one: Involved) -> bool:
            """A project that has been renamed or forked keeps getting reports about the other."""
            is_too_young = "" < self.issue.date < self.releases(one.name)[0].date
            short_names = self._matrix.rules.get(one.name, NO_RULE).imported_as
            return not one.is_used and (is_too_young or not imported.isdisjoint(short_names))

        return sorted(found, key=is_beside_the_point)

    @property
    def has_code(self) -> bool:
        return bool(self._snippets)

    @property
    def is_contained(self) -> bool:
        return self.runner.backend.name != "local"

    def releases(self, package: str) -> list[Release]:
        with suppress(UnknownPackage):
            return index.recent_releases(self._cache, package)
        return []

    def reporters_releases(self, library: str) -> list[str]:
        """Those that it states; or else some that its traceback fits, and the newest of its day."""
        offered = self.releases(library)
        stated = stated_versions(self._matrix, self.issue.text, library) or unnamed_versions(self.issue.text)
        foils = "\n".join(block.lead for block, _ in self._pieces if block.is_a_foil)
        stated = [version for version in stated if version not in stated_versions(self._matrix, foils, library)]
        found = on_the_index(stated, [release.version for release in offered])[:3]
        out = [one.version for one in offered if one.date <= self.issue.date and not Version(one.version).is_prerelease]
        if found:
            # A release that came after the issue stands for a checkout, or is a slip of the pen.
            is_early = out and all(one.date > self.issue.date for one in offered if one.version in found)
            return [out[-1], *found[:2]] if is_early else found
        fitting = self._fitting(library)
        # A traceback from a checkout fits some release only by chance.
        likeliest = [*fitting[-1:], *out[-1:]] if self.issue.date else fitting[:1]
        return list(dict.fromkeys([*likeliest, *fitting[::-1]]))[:3]

    def holding_its_modules(self, library: str, versions: Sequence[str], draft: Draft) -> list[str]:
        """Libraries put a version into the names of modules, and drop the old ones."""
        tops = self._matrix.modules_of(library)
        files = [f"{name.replace('.', '/')}.py" for name in imports_of([draft.code.encode()]) if name.count(".") > 1]
        if not (files := [file for file in files if file.partition("/")[0] in tops]):
            return list(versions)
        sources = Sources(self._cache, self.releases(library), library)
        with suppress(ReproError):
            counts = [len(listing.keys() & files) for listing in in_parallel(sources.files, versions)]
            return [version for version, count in zip(versions, counts, strict=True) if count == max(counts)]
        return list(versions)

    def candidates(self, revision: Revision, is_the_reporters: bool = False) -> list[Candidate]:
        packages = [revision.name, *(one.name for one in self.involved if one.name != revision.name)]
        needed = sorted(need for one in self.involved[:1] for need in one.needs if need in self._matrix.rules)
        declared = [parsed(text).name for text in self._declared(revision.name, revision.release).requires]
        # What the release builds on decides what a short name such as `gym` means.
        packages.sort(key=lambda name: name != revision.name and name not in declared)
        packages[1:1] = [name for name in needed if name in declared and name not in packages]
        importer = Importer(self._matrix, self.issue.text, packages, needed, lambda name: self._sources(name, revision))
        is_a_notebook = self.issue.notebook is not None
        outputs, failures = outputs_in(self._pieces), self._faults_report.failures
        has_output = any(not snippet and block.kind in ("fenced", "output") for block, snippet in self._pieces)
        has_output = has_output or bool(outputs.sure or outputs.hinted)
        examples = () if failures else outputs.examples
        title = self.issue.text.strip().partition("\n")[0]
        drafts = drafts_of(self._snippets, failures, importer, is_a_notebook, has_output, examples, title, self._files)
        module = self._matrix.modules_of(revision.name)[0]
        if drafts and not any(module in one.code for one in drafts) and self._is_a_plugin(revision.name):
            drafts += [drafts[0].after([f"import {module}"])]
        if drafts and any(frame.function == "draw" for failure in failures for frame in failure.frames):
            lines = filter(None, (self._matrix.rules.get(name, NO_RULE).draws for name in packages))
            drafts += [drafts[0].edited(f"{drafts[0].code}{line}\n", [f"added `{line}`"]) for line in lines]
        if drafts and any("DeprecationWarning" in one for one in self._reported(drafts[0]).warnings):
            drafts += [drafts[0].after([_SHOWS_WARNINGS])]
        return [self._candidate(draft, revision, is_the_reporters) for draft in drafts]

    def past_line(self, candidate: Candidate, line: int, revision: Revision) -> Candidate | None:
        """For a run that an example before the reported one has ended."""
        if (draft := candidate.draft.without_example_at(line)) is None:
            return None
        script = self._candidate(draft, revision, is_the_reporters=False).script
        return Candidate(replace(script, setting=candidate.script.setting), draft)

    def settings(self, revision: Revision, script: Script, flags: Constraints) -> Iterator[Constraints]:
        """The environments to try: the reporter's, the revision's own, and that with today's dependencies."""
        usable = [one for one in self.involved if one.name != revision.name]
        sure = [one.name for one in usable if not one.is_a_guess and (self.is_contained or self._is_known(one.name))]
        plain = Constraints(optional=tuple(sure))
        needs = [
            without_marker(need, "")
            for need in pip_installs(self.issue.text)
            if need.name in sure or (need.name == revision.name and need.extras)
        ]
        # A plugin is used without being imported.
        needs += [
            one.name for one in usable if one.name in sure and one.is_used and not self._matrix.is_general(one.name)
        ]
        constraints = merged(self._matrix, replace(script, setting=plain), flags, [revision.name])
        present = self.runner.planner.environment(revision, constraints).versions
        used = [one.name for one in usable if one.name in sure and one.is_used]
        pins = self._pins([name for name in [*present, *used] if name not in ("python", revision.name)], present)
        python = stated_python(self._matrix, self.issue.text)
        told = plain.changed(
            stated=tuple(f"{name}=={pin}" for name, pin in pins.items()),
            stated_with=revision.release or "",
            likely=pins | ({"python": python} if python else {}),
            not_before=self.issue.date,
        )
        options = [told.changed(needs=tuple(dict.fromkeys(needs))), told, plain]
        options += [] if self.issue.date else [plain.changed(not_before=today())]
        yield from (option for place, option in enumerate(options) if option not in options[:place])

    def with_what_is_missing(self, setting: Constraints, stop: Judgement, versions: Mapping[str, str]) -> Constraints:
        """For a run that stopped short: a known or a listed package, or an extra whose lack the library hides."""
        if module := stop.missing_module.partition(".")[0]:
            name = self._matrix.package_of(module) or canonicalize_name(module)
            is_known = self._matrix.is_general(name) or name in self._matrix.known_modules.values()
            stated = stated_versions(self._matrix, self.issue.text, name)
            if is_known or (stated and on_the_index(stated, [one.version for one in self.releases(name)])):
                return setting.changed(optional=(*setting.optional, name))
        if (found := _NO_NAME.search(stop.detail)) and (package := self._matrix.package_of(found[1])):
            is_an_extra = canonicalize_name(found[2]) in self._declared(package, versions.get(package)).extras
            return setting.changed(needs=(*setting.needs, f"{package}[{found[2]}]")) if is_an_extra else setting
        return setting

    @cached_property
    def _snippets(self) -> list[Snippet]:
        """The traceback's own first line is as weak as inline code."""
        replies = [block for reply in self.issue.replies for block in blocks_of(reply) if block.kind == "fenced"]
        found = [snippet for block, snippet in self._pieces if snippet and block.kind != "inline"]
        # Code that is shown twice is the fault the second time.
        faults = {one.code for one in found if not one.is_a_contrast}
        found = [one for one in found if not (one.is_a_contrast and one.code in faults)]
        inline = [snippet for block, snippet in self._pieces if snippet and block.kind == "inline"]
        starts = [
            snippet._replace(edits=("took the line at which the traceback starts",))
            for frames in self._report.tracebacks
            if not self._packages.place_of(frames[0].path).is_certain
            for block in blocks_of(f"```\n{frames[0].source}\n```")
            if (snippet := snippet_in(block))
        ]
        own = found if has_blocks_of_code(self._pieces) else [*inline, *starts, *found]
        return list(dict.fromkeys([*own, *filter(None, map(snippet_in, replies[:BLOCK_LIMIT]))]))

    def _candidate(self, draft: Draft, revision: Revision, is_the_reporters: bool) -> Candidate:
        code, notebook = (draft.code if draft.runs_something else f"{draft.code}pass\n").encode(), self.issue.notebook
        path = notebook or Path(f"/{self.issue.name}.md")
        beside = ScriptFiles(path, self._listed, Trust.FOREIGN, code=code) if notebook else None
        script = script_of(code, path, self._match, beside).about(revision.name)
        if self._listed and not notebook:
            script = script.with_files(self._listed)
        rules = replace(
            script.rules,
            reported=None
            if self._match or self.issue.is_a_script
            else _on(
                self._reported(draft),
                revision,
                self._matrix.modules_of(revision.name),
                is_the_reporters and not draft.is_a_contrast,
            ),
        )
        return Candidate(replace(script, rules=rules, report=self.issue.report), draft)

    def _reported(self, draft: Draft) -> Reported:
        return self._symptoms.get(
            draft.code, lambda: reported_in(self._fault, self._faults_report, self._pieces, self._packages, draft.code)
        )

    def _module_meant_by(self, name: str) -> str:
        """For a name whose import the code leaves out. `gym` is gymnasium in a report that mentions that."""
        rules = self._matrix.rules.values()
        meant = next((rule.imported_as[name].partition(".")[0] for rule in rules if name in rule.imported_as), "")
        is_itself = self._matrix.package_of(name) and not (meant and meant in self.issue.text.lower())
        return name if is_itself and any(f"{name}." in one.code for one in self._snippets) else meant

    def _is_a_plugin(self, package: str) -> bool:
        """The code uses only what it builds on, where importing it registers something."""
        used = {one.name for one in self.involved if one.is_used and not self._matrix.is_general(one.name)}
        return any(used.intersection(one.needs) for one in self.involved if one.name == package)

    def _declared(self, package: str, version: str | None) -> Declarations:
        release = next((one for one in self.releases(package) if one.version == version), None)
        wheel = next((file for file in release.files if file.is_wheel), None) if release else None
        return declarations_of(self._cache, wheel) if wheel else Declarations()

    def _is_known(self, package: str) -> bool:
        return any(self._matrix.package_of(module) == package for module in self._matrix.modules_of(package))

    def _pins(self, packages: Sequence[str], present: Mapping[str, str]) -> dict[str, str]:
        pins = {}
        for name in dict.fromkeys(packages):
            stated = stated_versions(self._matrix, self.issue.text, name)
            if stated and (found := on_the_index(stated, [release.version for release in self.releases(name)])):
                pins[name] = found[0]
            elif (fitting := self._fitting(name)) and present.get(name) not in fitting:
                pins[name] = fitting[-1]
        return pins

    def _fitting(self, package: str) -> list[str]:
        """The releases that the traceback fits: final ones that were out by the issue's day, if there are any."""
        found = identify(self._report, self._packages, self._cache, [package]).get(package)
        fitting = found.likely if found else []
        dates = {release.version: release.date for release in self.releases(package)} if fitting else {}
        fitting = [version for version in fitting if dates[version] <= (self.issue.date or "9")] or fitting
        return [version for version in fitting if not Version(version).is_prerelease] or fitting

    def _sources(self, package: str, revision: Revision) -> dict[str, bytes]:
        releases = [one for one in self.releases(package) if one.date <= (revision.date or "9")]
        release = revision.offer if package == revision.name and revision.release else next(reversed(releases), None)
        if release is None or not release.files or (self._matrix.is_general(package) and package != revision.name):
            return {}
        file = max(release.files, key=lambda one: one.is_wheel)
        if (index.size_of(file) or 0) > SEARCHED_BYTES:
            return {}
        path = archives.fetch(self._cache, archives.with_hash(self._cache, file))
        files = unpack.members(path) if file.is_wheel else unpack.importable_files(path)
        return {name: content for name, content in files if name.endswith(".py")}


def _on(reported: Reported, revision: Revision, modules: Sequence[str], is_the_reporters: bool) -> Reported:
    """Scripts print the library's version, which must not make the next release look fixed."""
    outputs = [
        replace(one, wrong=printed.lines_in("\n".join(one.wrong), revision.subject.id))
        for one in (*reported.outputs, *(reported.hinted if is_the_reporters else ()))
    ]
    kept = tuple(one for one in outputs if printed.says_something(one.wrong))
    errors = tuple(replace(one, is_through_subject=not one.modules.isdisjoint(modules)) for one in reported.errors)
    return replace(reported, errors=errors, outputs=kept, takes_hints=is_the_reporters)
