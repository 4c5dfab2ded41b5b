import { storeFlags } from '../../service/options.js';
import { defineCommand } from '../command.js';
import { chooseAction } from '../operator.js';

export const command = defineCommand({
  flags: storeFlags,
  async run([action], given, run) {
    const { ACTIONS } = await import('../store-actions.js');
    return chooseAction('store', ACTIONS, action)(given, run);
  },
  json: ({ result }) => result,
  summary: ({ text }) => text,
});
