import { generateDemo } from '../../scripts/demo.js';

export const setup = generateDemo;
