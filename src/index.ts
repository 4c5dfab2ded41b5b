export { setThreads, startWorkers } from './compute/parallel.js';
export { InputError } from './core/errors.js';
export { type Matrix, matrix, takeRows } from './core/matrix.js';
export type { Progress, Run } from './core/run.js';
export { type Calibration, probabilityOf } from './decisions/calibration.js';
export type { Rule } from './decisions/rules/rules.js';
export { queueExecutor } from './distributed/queue-executor.js';
export { applyScaler, fitScaler, type Scale, type Scaling } from './features/scalers.js';
export { type ClusterProfile, clusterProfiles } from './methods/clusters/profiles.js';
export { type DbscanOptions, type DbscanResult, dbscan } from './methods/dbscan/clustering.js';
export { type ElbowOptions, type ElbowPoint, elbowCurve } from './methods/kmeans/elbow.js';
export { type KMeansOptions, type KMeansResult, kmeans } from './methods/kmeans/kmeans.js';
export type { Dataset } from './methods/method.js';
export {
  kDistances,
  type NeighbourOptions,
  type Neighbours,
  nearestNeighbours,
} from './methods/neighbours/k-nearest.js';
export { type PcaOptions, type PcaResult, pca } from './methods/pca/pca.js';
export { explain, fit, type MethodSpec, score } from './methods/registry.js';
export type { Model } from './methods/scorers.js';
export { type SilhouetteOptions, silhouette, silhouettes } from './methods/silhouette/silhouette.js';
export { type RuleNames, treeRules } from './methods/trees/rules.js';
export { type TsneOptions, tsne } from './methods/tsne/tsne.js';
export { cardPrecisionAtK } from './metrics/card-precision.js';
export { type Outcome, outcomeOf, outcomesAt, type Truth } from './metrics/outcomes.js';
export { averagePrecision, type RankingCurve, rankingCurve, rocAuc } from './metrics/ranking.js';
export { cheapestThreshold, precisionAtK, recallThreshold, topThreshold } from './metrics/thresholds.js';
export type { Alert } from './model/alerts.js';
export type { FraudModel } from './model/model.js';
export { parseModel, serializeModel } from './model/model-file.js';
export { readModel } from './model/read-model.js';
export { backtest } from './outputs/backtest.js';
export { detect } from './outputs/detect.js';
export { inspect } from './outputs/inspect.js';
export { resampleTable } from './outputs/resample.js';
export { type Simulation, simulate } from './outputs/simulate.js';
export { tune } from './outputs/tune.js';
export type { Evaluation } from './training/evaluation.js';
export { fitCalibration } from './training/fit-calibration.js';
export { type Fold, stratifiedFolds, stratifiedSplit, timeFolds, timeSplit } from './training/folds.js';
export { type ResampleData, type Resampled, resample } from './training/resampling/resample.js';
export { crossValidate, type LabelledRows } from './training/search/cross-validate.js';
export type { CrossValidation } from './training/search/fold-scores.js';
export { type SearchOptions, type SearchResult, search } from './training/search/search.js';
export type { BacktestOptions } from './workflows/backtest.js';
export type { Backtest } from './workflows/backtest-result.js';
export type { DetectOptions } from './workflows/detect.js';
export { type Detection, type DetectionSummary, PARTS } from './workflows/detection.js';
export type { Inspection } from './workflows/inspect/inspection.js';
export type { InspectOptions } from './workflows/inspect.js';
export type { ResampleTableOptions, Resampling } from './workflows/resample.js';
export type { TuneOptions } from './workflows/tune.js';
export type { Tuning } from './workflows/tuning.js';
