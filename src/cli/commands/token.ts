import { tokenOptions } from '../../service/options.js';
import { defineCommand } from '../command.js';
import { chooseAction } from '../operator.js';

export const command = defineCommand({
  flags: tokenOptions.shape,
  async run([action], given) {
    const { ACTIONS } = await import('../token-actions.js');
    return chooseAction('token', ACTIONS, action)(given);
  },
  json: ({ result }) => result,
  summary: ({ text }) => text,
});
