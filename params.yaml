# One block for each study. docs/design.md explains the keys.

# The published design.
replication:
  seed: 1
  replicates: 10000
  bayes_tolerance: 0.00005
  structure: [correlated, uncorrelated]
  p: [4, 6, 8]
  ratio: ["1:1:1", "1:2:2", "1:2:3"]
  n1: [30, 60, 100, 150, 200, 250, 300, 400, 500, 600, 700, 800, 1000, 2000]
  delta: [1, 2, 3, 4, 5]
  covariance: 0.7

# Other readings of "uncorrelated" and "correlated". Neighbouring levels are compared in pairs.
readings:
  seed: 1
  replicates: 2000
  bayes_tolerance: 0.0001
  structure: [uncorrelated, equal_correlation, eigen_ascending, correlated, eigen_descending]
  p: [4, 6, 8]
  ratio: ["1:1:1", "1:2:2", "1:2:3"]
  n1: [30, 100, 500, 2000]
  delta: [1, 2, 3, 4, 5]

# Serially correlated training rows: the damage, and estimators that might reveal it.
serial:
  seed: 2
  replicates: 1000
  bayes_tolerance: 0.0001
  structure: correlated
  p: [4, 8]
  ratio: "1:1:1"
  n1: [30, 100, 300]
  delta: 1
  autocorrelation: [0, -0.9, -0.7, -0.5, 0.3, 0.5, 0.7, 0.9]
  estimator: [actual, loo, kfold, blocked]
  folds: 5
  gap: [0, 5]
  test_size: 1000

# Rules that might repair that damage.
serial_rules:
  seed: 2
  replicates: 1000
  bayes_tolerance: 0.0001
  structure: correlated
  p: [4, 8]
  ratio: "1:1:1"
  n1: [30, 100, 300]
  delta: 1
  autocorrelation: [0, 0.5, 0.9]
  rule: [qdf, ldf, rdf, qdf_prewhitened]
  estimator: actual
  test_size: 1000

# Independent rows over a wide range of sizes, to test an effective sample size.
independent:
  seed: 2
  replicates: 1000
  bayes_tolerance: 0.0001
  structure: correlated
  p: [4, 8]
  ratio: "1:1:1"
  n1: [p+1, p+2, p+4, 15, 20, 25, 30, 40, 55, 75, 100, 140, 200, 300, 600, 2000, 6000]
  delta: 1
  estimator: actual
  test_size: 1000

# The QDF against the LDF and the regularised rule, by true error.
rules:
  seed: 3
  replicates: 400
  bayes_tolerance: 0.0002
  structure: [correlated, uncorrelated, equal_covariance]
  p: [2, 4, 8, 12]
  ratio: "1:1:1"
  n1: [p+2, p+4, p+7, 15, 20, 30, 45, 70, 100, 170, 300]
  delta: [1, 2, 3, 5]
  rule: [qdf, ldf, rdf]
  estimator: actual
  test_size: 1000

# Non-normal populations with the published means and covariances.
shapes:
  seed: 4
  replicates: 400
  bayes_tolerance: 0.0001
  structure: correlated
  p: [4, 8]
  ratio: "1:1:1"
  n1: [30, 100, 300, 1000]
  delta: [1, 3]
  distribution: [normal, t, lognormal, contaminated]
  df: 5
  skewness: 3
  contamination: 0.1
  outlier_scale: 5
  rule: [qdf, ldf]
  estimator: actual
  test_size: 2000

# Estimators of the true error, for two groups.
estimators:
  seed: 5
  replicates: 2000
  bayes_tolerance: 0.0001
  structure: uncorrelated
  p: [4, 10]
  ratio: "1:1"
  n1: [15, 25, 50, 100]
  delta: [1, 3]
  estimator: [actual, resubstitution, loo, kfold, bootstrap632plus]
  folds: 10
  resamples: 50
  test_size: 5000

# Bayes errors for three equally likely populations, over the covariance and the shift's direction.
sweep:
  bayes_tolerance: 0.0005
  p: [2, 4]
  delta: [1, 3]
  shift: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
  positive_steps: 20
  negative_steps: 6

# The same at the published settings, to split the benefit of correlation into distance and spread.
split:
  bayes_tolerance: 0.0001
  p: [4, 6, 8]
  delta: [1, 2, 3, 4, 5]
  shift: 0
  covariance: 0.7

# The worked examples of the note on two variates.
two_variates:
  seed: 6
  observations: 400000

# Checks of the advice that `qdf assess` gives. Their scenarios are in analysis/assess/calibration.py.
forecast_check:
  seed: 7
  replicates: 300

serial_check:
  seed: 8
  replicates: 300
