"""The scorecard and the source's quoted numbers."""

from qdf.report.claims.quoted import quoted_fit, quoted_table
from qdf.report.claims.scorecard import LABEL_KEY, claims_table
from qdf.report.findings.registry import Values
from qdf.report.formats import fixed, whole
from qdf.report.results import Results, one, select


def scorecard(results: Results) -> Values:
    both = claims_table(results)
    claims, note = (both[(both["topic"] == "Two variates") == wanted] for wanted in (False, True))
    abstract = claims[claims["id"].str.startswith("A")]
    failed = claims[claims["verdict"] == "fails"]
    definitional = failed["claim"].str.contains("CV") | (failed["topic"] == "Quoted numbers")
    rescued = failed["other_verdict"].isin(["holds", "partly"])
    return {
        "check": (abstract[["verdict", "other_verdict"]] == "holds").all(axis=None)
        and definitional.mean() > 0.5
        and 0 < rescued.mean() < 1,
        "claims": whole(len(claims)),
        **{
            verdict: whole((claims["verdict"] == verdict).sum())
            for verdict in ("holds", "partly", "fails", "untestable")
        },
        "failing_topics": whole(definitional.sum()),
        "rescued": whole(rescued.sum()),
        "lost": whole(
            ((claims["verdict"] == "holds") & (claims["other_verdict"] == "fails")).sum()
        ),
        "note_claims": whole(len(note)),
        "note_holds": whole((note["verdict"] == "holds").sum()),
        "key": LABEL_KEY,
    }


def quoted(results: Results) -> Values:
    table = quoted_table(results)
    fit = quoted_fit(select(table.dropna(subset="ours")))
    main = select(fit, scale="points", span="whole")
    misses = main.set_index("measure")["mean_miss_points"]
    relative = select(fit, scale="relative").groupby("quantity")["mean_miss_points"].min()
    other = select(main, measure=["pairwise_error", "group_cv"])
    first_step = one(fit, measure="error", scale="points", span="first_step")
    return {
        "check": other["numbers"].sum() == table["number"].nunique()
        and misses["pairwise_error"] < min(misses["error"], relative["error"])
        and misses["group_cv"] < min(misses["cv"], relative["cv"])
        and (select(table, measure="cv")["ours"] < 0).all(),
        **{
            name: fixed(one(main, measure=name)["mean_miss_points"], 1)
            for name in ("error", "pairwise_error", "group_cv")
        },
        "within": whole(other["within_mcse"].sum()),
        "first_step": fixed(first_step["mean_miss_points"], 1),
    }


FINDINGS = (scorecard, quoted)
