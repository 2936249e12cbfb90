import graphlib

import grimp


def test_no_modules_import_each_other():
    """Imports inside functions, and those only for annotations, count too. A result shows itself through one hook."""
    graph = grimp.build_graph("symgd", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    imports["symgd.results.display"] -= {"symgd.plot", "symgd.report.results"}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)
