import { type DestinationStream, destination, type LevelWithSilent, type Logger, pino, stdTimeFunctions } from 'pino';
import { maskCardNumbers } from '../core/card-numbers.js';

/** One JSON object a line, by default on standard error. */
export function createLogger(level: LevelWithSilent, stream: DestinationStream = standardError()): Logger {
  return pino(
    {
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // A driver's error can carry the statement's values and the connection's settings, so only these parts are kept.
      serializers: { err: ({ name, code, message, stack }) => ({ name, code, message, stack }) },
      hooks: { streamWrite: maskCardNumbers },
    },
    stream,
  );
}

/** A log on a full disk loses lines, and must neither stop the service nor pile up in memory. */
function standardError(): DestinationStream {
  return destination({ dest: 2, sync: true, maxLength: 2 ** 20 }).on('error', () => {});
}
