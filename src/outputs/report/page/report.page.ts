import type { Chart, CorrelationMap } from '../chart.js';
import { drawCorrelations } from './correlation-map.js';
import { startCostControl } from './cost-control.js';
import { defineElement, keepDrawn } from './custom-element.js';
import { drawChart } from './layered-chart.js';
import { startPointCloud } from './point-cloud.js';

defineElement('layered-chart', (element, chart: Chart) => keepDrawn(element, (width) => drawChart(chart, width)));
defineElement('correlation-map', (element, map: CorrelationMap) =>
  keepDrawn(element, (width) => drawCorrelations(map, width)),
);
defineElement('cost-control', startCostControl);
defineElement('point-cloud', startPointCloud);
