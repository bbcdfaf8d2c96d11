from pathlib import Path

import pandas as pd
import pytest

KUNMING = Path(__file__).parents[2] / "data" / "kunming_test_predictions.csv"


@pytest.fixture
def scored(cli, tmp_path):
    def score(file, *options):
        result = cli("score", file, "--measured", "measured", *options, "--csv", tmp_path / "o.csv")
        assert result.exit_code == 0, result.output
        return pd.read_csv(
            tmp_path / "o.csv", encoding="utf-8-sig", index_col="model"
        ), result.stdout

    return score


def test_the_kunming_rows_put_bp_first_but_cannot_tell_it_from_the_studys_model(scored):
    table, _ = scored(KUNMING)
    expected = {
        "bp": [1.1931, 0.8167, 4.47, 0.9703],
        "pca_hho_elm": [1.6150, 1.2890, 3.70, 0.9456],
        "elm": [1.9325, 1.4843, 4.56, 0.9222],
        "rbf": [3.6145, 2.5213, 10.35, 0.7277],
    }
    assert list(table.index) == list(expected)
    for model, scores in expected.items():
        found = table.loc[model, ["rmse", "mae", "max_error", "r2"]]
        assert list(found) == pytest.approx(scores, abs=6e-5)
    assert list(table.loc[["pca_hho_elm", "rbf"], "verdict"]) == ["cannot tell", "worse"]


@pytest.mark.parametrize("between", [[], ["--predicted"]])
def test_two_columns_alone_cannot_be_told_apart_either(scored, between):
    table, _ = scored(KUNMING, "--predicted", "pca_hho_elm", *between, "bp")
    assert table["verdict"].to_dict() == {"bp": "first", "pca_hho_elm": "cannot tell"}


@pytest.mark.parametrize("names", [["low", "mid", "high"], [1, 2, 3]])
def test_classes_are_scored_on_the_rows_that_all_have(scored, tmp_path, names):
    low, mid, high = names
    frame = pd.DataFrame({"No.": range(31), "measured": [low, mid, high] * 10 + [low]})
    frame = frame.assign(exact=frame["measured"], timid=[low] * 30 + [""])
    frame.to_csv(tmp_path / "grades.csv", index=False)
    table, text = scored(tmp_path / "grades.csv", *["--classes", "low,mid,high"] * (low == "low"))
    assert list(table["accuracy"]) == pytest.approx([1, 1 / 3])
    assert table.loc["timid", "too_low"] == pytest.approx(2 / 3)
    assert table.loc["timid", "verdict"] == "worse" and "1 rows with a blank" in text


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("mesured,a\n1.5,2.5\n2.5,3.5\n", "Did you mean 'mesured'"),
        ("id,measured\n1,2.5\n2,3.5\n", "--predicted"),
        ("measured,a\n1.5,2.5\n2.5,<0.01\n3.5,1.5\n4.5,1.25\n", "row 3"),
    ],
)
def test_a_faulty_file_is_refused_with_the_reason(cli, tmp_path, content, complaint):
    (tmp_path / "in.csv").write_text(content, "utf-8")
    result = cli("score", tmp_path / "in.csv", "--measured", "measured")
    assert result.exit_code == 2 and complaint in result.stderr
