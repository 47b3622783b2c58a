import type { TypeArgument } from '../ast';
import { nameText, stringText } from './layout';

export function typeText(type: TypeArgument): string {
  switch (type.kind) {
    case 'type':
      return type.args === null ? type.name : `${type.name}(${type.args.map(typeText).join(', ')})`;
    case 'namedType':
      return `${nameText(type.name)} ${typeText(type.type)}`;
    case 'typeSetting': {
      const key = type.key.kind === 'string' ? typeText(type.key) : nameText(type.key.parts.join('.'));
      return `${key} = ${type.value.text}`;
    }
    case 'string':
      return stringText(type.value);
    case 'number':
    case 'typeText':
      return type.text;
  }
}
