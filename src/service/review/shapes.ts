import * as z from 'zod';
import { timeUnitSchema } from '../../core/time.js';
import { actionSchema } from '../../decisions/actions.js';
import { storedDecisionSchema } from '../decisions/stored-decision.js';
import { shownItemSchema } from '../policy/shapes.js';
import { labelNameSchema, labelSourceSchema, pageSize, serial, textOrNumber } from '../shapes.js';

// What the console reads. Each schema gives a type to the page and a response to the OpenAPI description.

const time = textOrNumber.describe("On the payments' clock: ISO 8601 in UTC, or a number of `timeUnit`s");
const timeUnit = timeUnitSchema.optional();
const next = z.string().optional().describe('Send it as `after` for the next page. Absent on the last');

const field = z.object({ name: z.string(), value: textOrNumber });

const entity = z
  .object({
    key: z.string().describe('Its address: a keyed hash, which is safe in a URL'),
    column: z.string(),
    value: textOrNumber.describe('A card is cut to its last four digits'),
  })
  .meta({ id: 'Entity' });

const label = z
  .object({
    revision: z.int(),
    label: labelNameSchema.optional().describe('Absent where the payment is left with no label'),
    source: labelSourceSchema,
    actor: z.string(),
    knownAt: time,
    note: z.string().nullable(),
  })
  .meta({ id: 'Label' });

export const noteSchema = z.object({ at: z.iso.datetime(), actor: z.string(), text: z.string() }).meta({ id: 'Note' });

const payment = z.object({
  sequence: z.int().describe('Its address'),
  id: z.string(),
  time,
  amount: z.number().optional(),
  entities: z.array(entity),
  fields: z.array(field).describe('All that is stored of it, but for the time'),
  ...storedDecisionSchema.partial().shape,
  label: labelNameSchema.optional().describe('The label in force'),
  revision: z.int().optional().describe('What a verdict or an undo must give as `replaces`'),
  labels: z.array(label).describe('Ending with the one in force'),
  notes: z.array(noteSchema),
  case: z.int().optional().describe("An alert's case"),
  atRisk: z.number().optional().describe("An alert's money at risk"),
});

const payments = z.array(payment.meta({ id: 'Payment' }));

export const paymentDetailSchema = payment.extend({
  timeUnit,
  recent: z
    .array(entity.extend({ payments, hasEarlier: z.boolean(), hasLater: z.boolean() }))
    .describe("Each entity's payments just before and just after this one, the latest first"),
  caseTotals: z
    .object({ alerts: z.int(), frauds: z.int(), claimedBy: z.string().optional() })
    .optional()
    .describe('Of the case that it is in'),
});

export const queueSchema = z.object({
  open: z.int().describe('All open alerts, whatever the filter'),
  closed: z.int(),
  timeUnit,
  alerts: payments,
  next,
});

export const rankingSchema = z.object({
  alerts: z.int().describe('How many were put in the queue'),
  verdicts: z.int().describe('How many were learned from'),
  summary: z.array(z.string()).describe('What the verdicts support, in sentences'),
});

export const timelineSchema = entity.extend({
  timeUnit,
  lists: z.array(shownItemSchema.extend({ name: z.string() })).describe('The lists that hold its value'),
  count: z.int().describe('Its payments, of those that were read'),
  isBusy: z.boolean().describe('It has more payments than `count`, and they are put in order a stretch at a time'),
  payments: payments.describe('The latest first'),
  next,
});

export const matchesSchema = z.object({ timeUnit, payments, entities: z.array(entity) });

export const caseSchema = z
  .object({
    id: z.int().describe("The sequence of any of a case's alerts leads to it too, so an address outlasts a merger"),
    alerts: z.int(),
    open: z.int(),
    frauds: z.int(),
    atRisk: z.number().describe('The sum over its open alerts. With no amounts, the sum of their scores'),
    first: time,
    last: time,
    claimedBy: z.string().optional(),
    links: z.array(entity).describe('The entities that most of its alerts share'),
    reason: z.string().optional().describe("Its riskiest alert's first reason"),
  })
  .meta({ id: 'Case' });

export const caseListSchema = z.object({ timeUnit, cases: z.array(caseSchema), next });

export const caseDetailSchema = caseSchema.extend({
  timeUnit,
  payments: payments.describe('Its alerts, by money at risk. /v1/alerts?status=all&case=ID goes on from `next`'),
  next,
  graph: z.object({
    nodes: z.array(
      entity.extend({
        payments: z.int(),
        alerts: z.int().describe('In this case. A node with none is one step further out'),
        frauds: z.int(),
        isShared: z.boolean().describe('Many ordinary customers use it, so it links nothing'),
      }),
    ),
    edges: z.array(z.object({ source: z.string(), target: z.string(), payments: z.int() })).describe('By `key`'),
    isPartial: z.boolean().describe('The case has more than is drawn'),
  }),
});

export const auditSchema = z.array(
  z.object({
    sequence: z.int().describe('Send the last as `before` for the next page'),
    at: z.iso.datetime(),
    actor: z.string(),
    action: z.string(),
    reference: z.string(),
    payment: z.object({ sequence: z.int(), id: z.string() }).optional().describe('Unless it has been removed since'),
    case: z.int().optional(),
  }),
);

const volume = { decisions: z.int(), alerts: z.int() };

export const overviewSchema = z.object({
  model: z.string(),
  ...volume,
  alertRate: z.number().optional(),
  open: z.int(),
  fraud: z.int(),
  genuine: z.int(),
  precision: z.number().optional(),
  since: z.iso.date().optional().describe('The first day of the totals above'),
  days: z
    .array(z.object({ day: z.iso.date(), ...volume }))
    .describe('Every day in UTC up to the present, for 30 days at most. One with no payments has zeros'),
  drift: z.object({
    payments: z.int(),
    fewest: z.int(),
    columns: z.array(
      z.object({
        name: z.string(),
        index: z.number(),
        bins: z.array(z.string()).describe('What each share is of'),
        training: z.array(z.number()),
        latest: z.array(z.number()),
      }),
    ),
  }),
});

export const pageQuery = z.strictObject({
  limit: pageSize,
  after: z
    .string()
    .regex(/^-?\d+(\.\d+)?(e[+-]?\d+)?(_-?\d{1,16}){1,2}$/, 'Give the `next` of the page before')
    .optional(),
});

const order = z.enum(['risk', 'latest']).default('risk');
const day = z.iso.date().optional();

export const queueQuery = pageQuery.extend({
  status: z.enum(['open', 'closed', 'fraud', 'genuine', 'all']).default('open'),
  order,
  action: actionSchema.optional(),
  rule: z.string().max(200).optional(),
  case: z.coerce.number().int().optional(),
  minAtRisk: z.coerce.number().optional(),
  from: day.describe('The first day, in UTC'),
  to: day.describe('The last day'),
});

export const casesQuery = pageQuery.extend({
  status: z.enum(['open', 'closed']).default('open'),
  order,
  claimed: z.enum(['me', 'nobody', 'others']).optional(),
  minAlerts: serial.optional(),
});

export type ShownEntity = z.output<typeof entity>;
export type ShownPayment = z.output<typeof payment>;
export type PaymentDetail = z.output<typeof paymentDetailSchema>;
export type Queue = z.output<typeof queueSchema>;
export type Ranking = z.output<typeof rankingSchema>;
export type EntityTimeline = z.output<typeof timelineSchema>;
export type SearchMatches = z.output<typeof matchesSchema>;
export type CaseSummary = z.output<typeof caseSchema>;
export type CaseList = z.output<typeof caseListSchema>;
export type CaseDetail = z.output<typeof caseDetailSchema>;
export type AuditEntries = z.output<typeof auditSchema>;
export type Overview = z.output<typeof overviewSchema>;
