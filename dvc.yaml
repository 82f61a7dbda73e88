# params.yaml -> simulate -> summarise -> tabulate, plot -> render. Each stage lists what it reads.
vars:
  - studies: [replication, readings, serial, serial_rules, independent, rules, shapes, estimators]

stages:
  simulate:
    foreach: ${studies}
    do:
      cmd: tools/python -m qdf.stages.simulate ${item}
      params: ["${item}"]
      deps:
        - requirements.txt
        - src/qdf/kernels
        - src/qdf/rules
        - src/qdf/stages/simulate.py
        - src/qdf/study/cells.py
        - src/qdf/study/design.py
        - src/qdf/study/distributions.py
        - src/qdf/study/estimators.py
        - src/qdf/study/nesting.py
        - src/qdf/study/options.py
        - src/qdf/study/reading.py
        - src/qdf/study/records.py
        - src/qdf/study/running.py
        - src/qdf/study/sampling.py
        - src/qdf/study/simulation.py
        - src/qdf/study/streams.py
        - src/qdf/theory/populations.py
      outs:
        - data/raw/${item}.npy

  summarise:
    foreach: ${studies}
    do:
      cmd: tools/python -m qdf.stages.summarise ${item}
      params: ["${item}"]
      deps:
        - data/raw/${item}.npy
        - requirements.txt
        - src/qdf/files.py
        - src/qdf/stages/summarise.py
        - src/qdf/study/cells.py
        - src/qdf/study/outcomes.py
        - src/qdf/study/records.py
        - src/qdf/study/statistics.py
        - src/qdf/study/summary.py
        - src/qdf/theory
      outs:
        - data/tables/${item}.csv: { cache: false }
        - data/tables/${item}_contrasts.csv: { cache: false }

  sweep:
    foreach: [sweep, split]
    do:
      cmd: tools/python -m qdf.stages.sweep ${item}
      params: ["${item}"]
      deps:
        - requirements.txt
        - src/qdf/files.py
        - src/qdf/stages/sweep.py
        - src/qdf/study/sweep.py
        - src/qdf/theory
      outs:
        - data/tables/${item}.csv: { cache: false }

  confirm:
    cmd: tools/python -m qdf.stages.confirm
    params: [two_variates]
    deps:
      - requirements.txt
      - src/qdf/files.py
      - src/qdf/stages/confirm.py
      - src/qdf/study/two_variates.py
      - src/qdf/theory
    outs:
      - data/tables/two_variates.csv: { cache: false }

  calibrate:
    foreach: [forecast_check, serial_check]
    do:
      cmd: tools/python -m qdf.stages.calibrate ${item}
      params: ["${item}"]
      deps:
        - requirements.txt
        - src/qdf/analysis
        - src/qdf/files.py
        - src/qdf/kernels
        - src/qdf/rules
        - src/qdf/stages/calibrate.py
      outs:
        - data/tables/${item}.csv: { cache: false }

  assess:
    cmd: tools/python -m qdf.stages.assess
    deps:
      - requirements.txt
      - src/qdf/analysis
      - src/qdf/files.py
      - src/qdf/kernels
      - src/qdf/rules
      - src/qdf/stages/assess.py
      - src/qdf/theory
    outs:
      - data/tables/example_forecast.csv: { cache: false }
      - data/tables/example_rules.csv: { cache: false }
      - data/tables/example_summary.csv: { cache: false }
      - data/tables/example_variables.csv: { cache: false }

  tabulate:
    cmd: tools/python -m qdf.stages.tabulate
    deps:
      - benchmarks/results/pipeline.csv
      - data/tables/estimators.csv
      - data/tables/estimators_contrasts.csv
      - data/tables/example_forecast.csv
      - data/tables/example_rules.csv
      - data/tables/example_summary.csv
      - data/tables/example_variables.csv
      - data/tables/forecast_check.csv
      - data/tables/independent.csv
      - data/tables/independent_contrasts.csv
      - data/tables/readings.csv
      - data/tables/readings_contrasts.csv
      - data/tables/replication.csv
      - data/tables/replication_contrasts.csv
      - data/tables/rules.csv
      - data/tables/rules_contrasts.csv
      - data/tables/serial.csv
      - data/tables/serial_check.csv
      - data/tables/serial_contrasts.csv
      - data/tables/serial_rules.csv
      - data/tables/serial_rules_contrasts.csv
      - data/tables/shapes.csv
      - data/tables/shapes_contrasts.csv
      - data/tables/split.csv
      - data/tables/sweep.csv
      - data/tables/two_variates.csv
      - params.yaml
      - requirements.txt
      - src/qdf/report
      - src/qdf/rules/regularised.py
      - src/qdf/stages/tabulate.py
      - src/qdf/theory/two_variates.py
    outs:
      - data/tables/claims.csv: { cache: false }
      - data/tables/crossover.csv: { cache: false }
      - data/tables/effective.csv: { cache: false }
      - data/tables/limit.csv: { cache: false }
      - data/tables/quoted.csv: { cache: false }
      - data/tables/table1.csv: { cache: false }
      - data/tables/table2.csv: { cache: false }
      - paper/generated: { cache: false }
    metrics:
      - data/metrics.json: { cache: false }

  plot:
    cmd: tools/python -m qdf.stages.plot
    deps:
      - data/tables/estimators.csv
      - data/tables/example_variables.csv
      - data/tables/independent.csv
      - data/tables/replication.csv
      - data/tables/rules.csv
      - data/tables/rules_contrasts.csv
      - data/tables/serial.csv
      - data/tables/shapes.csv
      - data/tables/split.csv
      - data/tables/sweep.csv
      - requirements.txt
      - src/qdf/report/derived.py
      - src/qdf/report/figures
      - src/qdf/report/formats.py
      - src/qdf/report/results.py
      - src/qdf/stages/plot.py
      - src/qdf/theory/two_variates.py
    outs:
      - figures: { cache: false }

  render:
    cmd: tools/python -m tools.render
    deps:
      - data/tables/replication.csv
      - figures
      - paper/_quarto.yml
      - paper/generated
      - paper/interactive
      - paper/paper.qmd
      - paper/references.bib
      - paper/sections
      - paper/theme
      - requirements.txt
      - tools/conda-packages.toml
      - tools/project.py
      - tools/render
    outs:
      - paper/paper.html
      - paper/paper.pdf: { cache: false }
