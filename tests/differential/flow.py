"""Which instances feed which, worked out from the model alone, as an oracle for the engine's order."""

from collections.abc import Iterator
from dataclasses import dataclass

from differential.model import RESOURCES, Block, Step
from differential.scope import Key, Scope, index

_READING = ("value", "triggers", "element", "depends_on", "replace_triggered_by", "precondition", "provisioner")


@dataclass(frozen=True)
class ModuleInstance:
    scope: Scope
    prefix: str = ""
    key: Key = None
    parent: "ModuleInstance | None" = None

    def child(self, call: Block, key: Key) -> "ModuleInstance":
        return ModuleInstance(self.scope.child(call), f"{self.address(call, key)}.", key, self)

    def address(self, block: Block, key: Key) -> str:
        return self.prefix + block.address + index(key)

    def instances(self) -> Iterator[tuple["ModuleInstance", Block, Key]]:
        """The resource and data instances at or below this module instance."""
        for block in self.scope.blocks:
            for key in self.scope.keys(block):
                if block.kind in RESOURCES:
                    yield self, block, key
                elif block.kind == "module":
                    yield from self.child(block, key).instances()

    def sources(self, block: Block, key: Key) -> Iterator[str]:
        """The nearest instances that the block's arguments lead to, through locals, inputs and outputs."""
        home, key = (self.parent, self.key) if block.kind == "variable" else (self, key)
        for name in _READING:
            for read in (read for expression in self.scope.argument(block, name) for read in expression.reads):
                for read_key in read.keys(key):
                    yield from home._behind(read.block, read_key, read.output)

    def inherited(self) -> Iterator[str]:
        """What the depends_on of the enclosing module calls names."""
        if self.parent:
            yield from self.parent.sources(self.scope.call, self.key)
            yield from self.parent.inherited()

    def _behind(self, block: Block, key: Key, output: Block | None) -> Iterator[str]:
        if block.kind in RESOURCES:
            yield self.address(block, key)
        elif block.kind != "module":
            yield from self.sources(block, None)
        elif output:
            yield from self.child(block, key).sources(output, None)
        else:
            yield from (module.address(*rest) for module, *rest in self.child(block, key).instances())


def instances(step: Step, kinds: tuple[str, ...] = RESOURCES) -> list[str]:
    root = ModuleInstance(Scope.root(step))
    return [module.address(block, key) for module, block, key in root.instances() if block.kind in kinds]


def sources(step: Step) -> dict[str, set[str]]:
    """For each instance, those that it cannot do without. The configuration must have no cycle."""
    return {
        module.address(block, key): {*module.sources(block, key), *module.inherited()}
        for module, block, key in ModuleInstance(Scope.root(step)).instances()
    }
