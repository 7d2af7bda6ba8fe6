TP53, CAT, TOMM20, ALB = "P04637", "P04040", "Q15388", "P02768"


def test_import_features_averages_centers_and_fills_missing_values(import_dataset, write_file):
    text = "n;Gene;F1;F2;comment\n1;TP53;1,5;NA;a\n2;CAT;2;4;b\n3;CAT;3;4;c\n4;ALB;0,5;8;d\n"
    features = import_dataset(features=write_file("profiles.csv", text)).features
    assert features.loc[[TP53, CAT, ALB, TOMM20]].to_dict("list") == {
        "F1": [0, 1, -1, 0],
        "F2": [0, -2, 2, 0],
    }
