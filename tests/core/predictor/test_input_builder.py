def test_graphs_have_no_edge_inside_family(fitted_predictor):
    model = fitted_predictor.model_
    families = model.proteins["family"].to_numpy()
    assert set(model.proteome.neighbor_weights) == {"partners", "homologues"}
    for graphs in model.proteome.neighbor_weights.values():
        for rows, columns in (graph.nonzero() for graph in graphs):
            assert len(rows)
            assert (families[rows] != families[columns]).all()


def test_terms_exclude_cellular_component(fitted_predictor, human):
    terms = fitted_predictor.model_.proteome.annotations.terms["term"]
    assert set(terms.map(human.ontology["aspect"]).dropna()) == {"BP", "MF"}
    assert set(human.go_parents["parent"].map(human.ontology["aspect"]).dropna()) == {"BP", "MF"}
